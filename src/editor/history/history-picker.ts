import * as vscode from 'vscode';
import { visibleText } from '../../protocol/visible-text.js';
import { type ChatSummary, listChats } from '../../store/chat-list.js';
import { writeChatName } from '../../store/chat-name.js';
import { chatsThatMention } from '../../store/chat-search.js';
import { deleteChat } from '../../store/delete-chat.js';
import { journalPath, sessionsFolder } from '../../store/home.js';
import { Journal } from '../../store/journal.js';
import type { Chat } from '../chat/chat.js';
import type { Chats } from '../chat/chats.js';
import { plainLabel } from '../notification-text.js';
import { workspaceFolders } from '../workspace/editor-workspace.js';
import { findRipgrep } from '../workspace/ripgrep.js';
import { chatAsMarkdown } from './export-markdown.js';

const MIN_SEARCH_CHARS = 3;

interface Item extends vscode.QuickPickItem {
  chat: ChatSummary;
}

/** The chats of this workspace, whichever host started them, to search, resume, rename, export or delete. */
export async function showHistory(home: string, chats: Chats, reveal: (chat: Chat) => Promise<void>): Promise<void> {
  const folders = workspaceFolders();
  const buttons = {
    rename: button('edit', 'Rename'),
    export: button('export', 'Export as Markdown'),
    delete: button('trash', 'Delete'),
  };
  for (;;) {
    const items = (await listChats(home, folders[0])).map((chat) => itemOf(chat, chats, Object.values(buttons)));
    const picked = await pick(items, sessionsFolder(home, folders[0]));
    if (!picked) return;
    const { id, title } = picked.item.chat;
    if (picked.button === buttons.rename) {
      const name = await vscode.window.showInputBox({ title: 'Rename Chat', value: title });
      if (name !== undefined) writeChatName(journalPath(home, folders[0], id), name);
    } else if (picked.button === buttons.delete) {
      if (!(await confirmDeletion(title))) continue;
      if (chats.shown.id === id) chats.show(chats.create());
      await chats.close(id);
      await deleteChat(home, folders, id);
    } else if (picked.button === buttons.export) {
      const journal = new Journal(home, id, folders);
      journal.load();
      const document = await vscode.workspace.openTextDocument({
        language: 'markdown',
        content: chatAsMarkdown(title, journal.records),
      });
      return void (await vscode.window.showTextDocument(document));
    } else {
      return reveal(chats.open(id));
    }
  }
}

function button(icon: string, tooltip: string): vscode.QuickInputButton {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip };
}

function itemOf(chat: ChatSummary, chats: Chats, buttons: vscode.QuickInputButton[]): Item {
  const when = new Date(chat.updatedAt).toLocaleString(vscode.env.language, {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
  const iconPath = new vscode.ThemeIcon(chats.isRunning(chat.id) ? 'loading~spin' : 'comment');
  const label = plainLabel(chat.title) || '(no text)';
  return { chat, label, description: chats.isRunning(chat.id) ? `at work · ${when}` : when, iconPath, buttons };
}

/** VS Code filters by title. A chat whose messages hold the text stays in the list too. */
function pick(items: Item[], folder: string): Promise<{ item: Item; button?: vscode.QuickInputButton } | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = 'Deckhand: Chat History';
  picker.placeholder = items.length > 0 ? 'Search titles and messages' : 'This workspace has no chats yet';
  picker.items = items;
  let search = new AbortController();
  picker.onDidChangeValue(async (text) => {
    search.abort();
    search = new AbortController();
    const { signal } = search;
    const found =
      text.length < MIN_SEARCH_CHARS ? [] : await chatsThatMention(text, folder, await findRipgrep(), signal);
    const isFound = (item: Item): boolean => found.includes(item.chat.id);
    // New items make VS Code draw the rows again, which loses a click on its way and the row that was chosen.
    if (signal.aborted || picker.items.every((item) => Boolean(item.alwaysShow) === isFound(item))) return;
    picker.items = items.map((item) => ({ ...item, alwaysShow: isFound(item) }));
  });
  return new Promise<Awaited<ReturnType<typeof pick>>>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0] && { item: picker.selectedItems[0] }));
    picker.onDidTriggerItemButton(resolve);
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => {
    search.abort();
    picker.dispose();
  });
}

async function confirmDeletion(title: string): Promise<boolean> {
  const detail = `${visibleText(title)}\n\nYour files stay as they are, and its changes can no longer be undone.`;
  return (await vscode.window.showWarningMessage('Delete this chat?', { modal: true, detail }, 'Delete')) !== undefined;
}
