import * as vscode from 'vscode';
import type { Chat } from '../../app/chat.js';
import type { Draft } from '../../drafts/draft.js';
import type { Attachment } from '../../protocol/entries.js';
import type { Chip } from '../../protocol/input.js';
import type { Tool } from '../../tools/tool.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Commands } from '../names.js';
import { ActiveChip } from './chips/active-chip.js';
import { attachmentsOf } from './chips/attachments.js';
import { Mentions } from './chips/mentions.js';
import { editorCommands, type MenuHost } from './editor-commands.js';
import { EditErrors } from './errors/edit-errors.js';
import { codeNavigateTool } from './language/code-navigate.js';
import { Languages } from './language/languages.js';
import { renameSymbolTool } from './language/rename-symbol.js';
import { Symbols } from './language/symbols.js';

/** What the editor knows and a command line does not. */
export class EditorContext implements vscode.Disposable {
  readonly #languages = new Languages();
  /** One for the user's files, and one for each draft. */
  readonly #mentions = new WeakMap<object, Mentions>();
  readonly #active = new ActiveChip();
  readonly onDidChangeActiveChip = this.#active.onDidChange;
  readonly commands: Commands;

  constructor(host: MenuHost) {
    this.commands = editorCommands(host);
  }

  activeChip(): Chip | null {
    return this.#active.chip;
  }

  findMentions(query: string, draft?: Draft): Promise<Chip[]> {
    const mentions = this.#mentions.get(draft ?? this) ?? new Mentions(draft);
    this.#mentions.set(draft ?? this, mentions);
    return mentions.find(query);
  }

  /** A folder or a diff can take seconds. VS Code shows no progress for what ends at once. */
  async attachmentsOf(chips: Chip[], draft?: Draft): Promise<Attachment[]> {
    const options = { location: vscode.ProgressLocation.Window, title: 'Gathering the attachments of your message' };
    return vscode.window.withProgress(options, () => attachmentsOf(chips, draft));
  }

  /** What the editor adds to one chat. */
  forChat(workspace: Omit<Workspace, 'shell'>, chat: () => Chat): { tools: Tool[]; errors: EditErrors } {
    const symbols = new Symbols(workspace, this.#languages);
    return {
      tools: [codeNavigateTool(symbols), renameSymbolTool(symbols)],
      errors: new EditErrors(workspace, this.#languages, chat),
    };
  }

  dispose(): void {
    this.#active.dispose();
    this.#languages.dispose();
  }
}
