import * as vscode from 'vscode';
import type { ApprovalRequest, Approver, Verdict } from '../../protocol/approval.js';
import { writesOf } from '../../protocol/effects.js';
import type { PermissionMode } from '../../protocol/modes.js';
import type { ApprovalMessage, PanelPrompt } from '../../protocol/panel.js';
import { CHAT_VIEW, type Commands } from '../names.js';
import type { UnsavedEdits } from '../workspace/unsaved-edits.js';
import type { Question } from './describe-request.js';
import { Modals } from './modals.js';
import { PanelQuestions, type PanelSight } from './panel-questions.js';
import { Prompts } from './prompts.js';
import { EditReview } from './review/edit-review.js';
import { ReviewActions } from './review/review-actions.js';
import { showSavedPermissions } from './saved-permissions.js';
import type { TypingWatch } from './typing-watch.js';
import { Waiting } from './waiting.js';

export interface ApprovalsHost {
  home: string;
  typing: TypingWatch;
  unsaved: UnsavedEdits;
  /** Whether the user can see this chat in the panel now. */
  isInSight(chatId: string): boolean;
  /** Whether it is the panel's chat, in sight or not. */
  isShown(chatId: string): boolean;
  /** Shows the chat in the panel, and takes the keyboard only if `focus` is set. */
  reveal(chatId: string, focus: boolean): Promise<void>;
}

interface ApprovingChat {
  id: string;
  setMode(mode: PermissionMode): void;
}

/** Every question that waits for the user in this window. Call ids are unique only within a chat. */
export class Approvals implements vscode.Disposable {
  readonly #waiting = new Waiting();
  /** Fires when `waiting` or `promptsOf` would give something else. */
  readonly onDidChange = this.#waiting.onDidChange;
  readonly commands: Commands;
  readonly #chats = new Map<string, ApprovingChat>();
  readonly #actions: ReviewActions;
  readonly #review: EditReview;
  readonly #panel: PanelQuestions;
  readonly #prompts: Prompts;

  constructor(host: ApprovalsHost) {
    const { home, typing, unsaved } = host;
    const waiting = this.#waiting;
    const sight: PanelSight = {
      isInSight: (asker) => (asker === undefined ? [...this.#chats.keys()] : [asker]).some((id) => host.isInSight(id)),
      isShown: (asker) => asker === undefined || host.isShown(asker),
      reveal: (asker, focus) =>
        asker === undefined
          ? vscode.commands.executeCommand(`${CHAT_VIEW}.focus`, { preserveFocus: !focus })
          : host.reveal(asker, focus),
    };
    this.#review = new EditReview(typing, waiting);
    this.#actions = new ReviewActions(this.#review, {
      isInSight: (chatId) => host.isInSight(chatId),
      setMode: (chatId, mode) => this.#chats.get(chatId)?.setMode(mode),
    });
    this.#panel = new PanelQuestions(waiting, sight);
    this.#prompts = new Prompts({ modals: new Modals(typing), panel: this.#panel, sight, typing, waiting, unsaved });
    this.commands = {
      ...this.#actions.commands,
      showWaiting: () => waiting.showOldest(),
      showSavedPermissions: () => showSavedPermissions(home),
    };
  }

  get waiting(): number {
    return this.#waiting.count;
  }

  promptsOf(chatId: string): PanelPrompt[] {
    return this.#panel.promptsOf(chatId);
  }

  approverFor(chat: ApprovingChat): Approver {
    this.#chats.set(chat.id, chat);
    return (requests, signal) => {
      const edits = requests.filter(({ effects }) => writesOf(effects).length > 0);
      const reviewed = this.#review.propose(chat.id, edits, signal);
      return requests.map((request) => reviewed[edits.indexOf(request)] ?? this.#ask(chat.id, request, signal));
    };
  }

  /** For a session that has ended. A newer one of the same chat stays. */
  forget(chat: ApprovingChat): void {
    if (this.#chats.get(chat.id) === chat) this.#chats.delete(chat.id);
  }

  answer(chatId: string, message: ApprovalMessage): void {
    this.#actions.answer(chatId, message);
    this.#panel.answer(chatId, message);
  }

  /** A question of the window's, not of one chat. Resolves to undefined if it is dismissed. */
  confirm(question: Question, choices: string[], signal: AbortSignal): Promise<string | undefined> {
    return this.#prompts.ask(undefined, question, choices, signal);
  }

  /** Before a command that needs no approval. Throws if the user wants it not to run. */
  offerToSave(chatId: string, signal: AbortSignal): Promise<void> {
    return this.#prompts.offerToSave(chatId, signal);
  }

  dispose(): void {
    this.#review.dispose();
    this.#waiting.dispose();
  }

  #ask(chatId: string, request: ApprovalRequest, signal: AbortSignal): Promise<Verdict> {
    const { callId, effects } = request;
    if (effects.some(({ kind }) => kind === 'plan')) return this.#panel.plan(chatId, callId, signal);
    if (effects.some(({ kind }) => kind === 'questions')) return this.#panel.questions(chatId, callId, signal);
    return this.#prompts.approve(chatId, request, signal);
  }
}
