import { join } from 'node:path';
import * as vscode from 'vscode';
import { EMPTY_DRAFT, joinDrafts } from '../../protocol/draft.js';
import { type Chip, type Draft, type HostMessage, type PanelMessage, parsePanelMessage } from '../../protocol/panel.js';
import type { Chat } from '../chat/chat.js';
import { CHAT_VIEW } from '../names.js';
import { Drafts } from './drafts.js';
import { Feed } from './feed.js';
import { ImageFiles } from './image-files.js';
import { openFile } from './open-file.js';
import { PanelLink } from './panel-link.js';
import { panelPage } from './panel-page.js';
import { Sender } from './sender.js';
import type { PanelServices } from './services.js';

/** The chat view, and what the user does in it. */
export class ChatPanel implements vscode.Disposable {
  readonly #subscriptions: vscode.Disposable;
  readonly #drafts: Drafts;
  readonly #sender: Sender;
  #view: vscode.WebviewView | undefined;
  #feed: Feed | undefined;
  #focusWanted = false;

  constructor(private readonly services: PanelServices) {
    const { context, chats, approvals } = services;
    const images = new ImageFiles(join(context.globalStorageUri.fsPath, 'unsent-images'), services.report);
    this.#drafts = new Drafts(context.workspaceState, images, () => [...chats.unsent, ...this.#sender.preparing]);
    this.#sender = new Sender(services, {
      post: (message) => this.#post(message),
      giveBack: (draft) => this.addToDraft(draft),
      onPreparingChange: () => this.#drafts.keep(),
      shows: (chatId) => this.shows(chatId),
      reveal: (chat) => this.reveal(chat),
    });
    this.#subscriptions = vscode.Disposable.from(
      approvals.onDidChange(() => this.#showBadge()),
      chats.onDidChange(() => this.#drafts.keep()),
    );
  }

  attach(view: vscode.WebviewView): void {
    const { webview } = view;
    this.#view = view;
    webview.onDidReceiveMessage((data) => {
      const message = parsePanelMessage(data);
      if (message) this.#handle(message, webview).catch(this.services.report);
    });
    view.onDidChangeVisibility(() => view.visible || setFocused(false));
    view.onDidDispose(() => {
      this.#feed?.dispose();
      this.#feed = undefined;
      this.#view = undefined;
      setFocused(false);
    });
    const folder = vscode.Uri.joinPath(this.services.context.extensionUri, 'dist', 'webview');
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    webview.html = panelPage(webview.asWebviewUri(folder).toString(), webview.cspSource);
    this.#showBadge();
  }

  shows(chatId: string): boolean {
    return this.#view?.visible === true && this.services.chats.shown.id === chatId;
  }

  async reveal(chat?: Chat, focus = true): Promise<void> {
    if (chat) this.services.chats.show(chat);
    await vscode.commands.executeCommand(`${CHAT_VIEW}.focus`, { preserveFocus: !focus });
    if (focus) this.#post({ type: 'focus' });
    this.#focusWanted = focus && !this.#feed;
  }

  addToInput(chips: Chip[]): Promise<void> {
    this.addToDraft({ ...EMPTY_DRAFT, chips });
    return this.reveal();
  }

  addToDraft(draft: Draft): void {
    this.#drafts.keep(joinDrafts([draft, this.#drafts.input]));
    this.#post({ type: 'draft', draft });
  }

  ask(text: string, chips: Chip[]): Promise<void> {
    this.#sender.send(this.services.chats.shown, { text, chips, images: [] });
    return this.reveal(undefined, false);
  }

  dispose(): void {
    this.#feed?.dispose();
    this.#subscriptions.dispose();
  }

  async #handle(message: PanelMessage, webview: vscode.Webview): Promise<unknown> {
    const { chats, approvals, knowledge, changesView, typing } = this.services;
    const chat = chats.shown;
    switch (message.type) {
      case 'ready':
        return this.#start(webview);
      case 'send':
        return this.#sender.send(chat, message.draft);
      case 'resend':
        return this.#sender.resend(chat, message.turn, message.text, message.undoFiles);
      case 'retry':
        return this.#sender.retry(chat);
      case 'unqueue':
        return this.addToDraft(joinDrafts(chat.queue.take(message.id).map(({ draft }) => draft)));
      case 'stop':
        return chat.stop();
      case 'draft':
        return this.#drafts.keep(message.draft);
      case 'addToInput':
        return this.addToDraft({ ...EMPTY_DRAFT, text: message.text });
      case 'typing':
        return typing.noteKey();
      case 'focusChanged':
        if (message.focused) this.#feed?.refreshCommands();
        return setFocused(message.focused);
      case 'findMentions': {
        const chips = await this.#orElse(knowledge.findMentions(message.query), []);
        return this.#post({ type: 'mentions', query: message.query, chips });
      }
      case 'setMode':
        return chat.change({ mode: message.mode });
      case 'setSandbox':
        return chat.change({ sandbox: message.on });
      case 'setUp':
      case 'pickModel':
        return vscode.commands.executeCommand(`deckhand.${message.type}`);
      case 'previewUndo': {
        const { turn, direction } = message;
        const preview = await this.#orElse(chat.session.preview(direction, turn), {
          files: [],
          conflicts: [],
          uncertain: [],
        });
        return this.#post({ type: 'undoPreview', turn, direction, preview });
      }
      case 'undo':
        return chats.using(chat, () => chat.reverse(message.direction, message.turn, { all: message.all }));
      case 'revertFile':
        return chats.using(chat, () => chat.reverse('undo', { path: message.path }));
      case 'showChanges':
        return changesView.show(await chat.changes(), message.path);
      case 'openFile':
        return openFile(message.path, message.line);
      case 'openLink':
        // As a string, since a Uri would decode the escapes in its query.
        return /^https?:\/\//i.test(message.url) && vscode.commands.executeCommand('vscode.open', message.url);
      case 'copy':
        return vscode.env.clipboard.writeText(message.text);
      default:
        return approvals.answer(chat.id, message);
    }
  }

  #start(webview: vscode.Webview): Promise<void> {
    this.#feed?.dispose();
    this.#feed = new Feed(new PanelLink(webview), this.services, this.#sender.slash);
    this.#post({ type: 'draft', draft: this.#drafts.input });
    if (this.#focusWanted) this.#post({ type: 'focus' });
    this.#focusWanted = false;
    return this.#feed.start();
  }

  /** The panel waits for an answer, so it gets one beside the error. */
  #orElse<Answer>(answer: Promise<Answer>, nothing: Answer): Promise<Answer> {
    return answer.catch((error) => {
      this.services.report(error);
      return nothing;
    });
  }

  #post(message: HostMessage): void {
    this.#feed?.link.post(message);
  }

  #showBadge(): void {
    const value = this.services.approvals.waiting;
    if (this.#view) this.#view.badge = { value, tooltip: value > 0 ? `${value} waiting for your answer` : '' };
  }
}

/** VS Code does not count a webview as a focused view, so key bindings need a context of our own. */
function setFocused(focused: boolean): void {
  void vscode.commands.executeCommand('setContext', 'deckhand.chatFocused', focused);
}
