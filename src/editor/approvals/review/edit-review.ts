import * as vscode from 'vscode';
import type { ApprovalRequest, Verdict } from '../../../protocol/approval.js';
import { messageOf } from '../../../protocol/failure.js';
import { OneAtATime } from '../../../protocol/one-at-a-time.js';
import { notificationText } from '../../notification-text.js';
import type { TypingWatch } from '../typing-watch.js';
import type { Waiting } from '../waiting.js';
import { FileEdits } from './file-edits.js';
import { FileReview } from './file-review.js';
import { PendingCall } from './pending-call.js';
import type { Proposal } from './proposal.js';
import { PROPOSAL_SCHEME, ProposalFiles } from './proposal-files.js';
import { closeProposalTabs } from './proposal-tabs.js';
import { WhiteSpaceNotes } from './white-space-notes.js';

/** The edits that wait for an answer, by file. One file at a time is shown as a diff. Closing that answers nothing. */
export class EditReview implements vscode.Disposable {
  #reviews: FileReview[] = [];
  readonly #files = new ProposalFiles();
  readonly #subscriptions = vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this.#files, { isCaseSensitive: true }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.at(document.uri)?.proposal.noteChange(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.at(uri)?.proposal.store()),
    new WhiteSpaceNotes((uri) => this.at(uri)?.proposal),
  );
  // Tabs open and close one after the other, or one might open after its edit was answered.
  readonly #tabWork = new OneAtATime();

  constructor(
    private readonly typing: TypingWatch,
    private readonly waiting: Waiting,
  ) {
    // A reload brings back the tabs of questions that ended with it.
    void this.#withTabs(() => closeProposalTabs(() => true, this.#files));
  }

  /** Oldest first. */
  get all(): readonly FileReview[] {
    return this.#reviews;
  }

  of(chatId: string): FileReview[] {
    return this.#reviews.filter((review) => review.chatId === chatId);
  }

  at(uri: vscode.Uri | undefined): FileReview | undefined {
    return this.#reviews.find(({ proposal }) => proposal.owns(uri));
  }

  /** The requests of one round are one review. */
  propose(chatId: string, requests: ApprovalRequest[], signal: AbortSignal): Promise<Verdict>[] {
    if (signal.aborted || requests.length === 0) return requests.map(async () => ({ allow: false }));
    const calls = requests.map((request) => new PendingCall(request));
    const reviews = byFile(calls).map(
      (edits, index, { length }) =>
        new FileReview(chatId, edits, length > 1 ? `${index + 1} of ${length}` : undefined, this.#files),
    );
    this.#reviews.push(...reviews);
    this.#setContexts();
    const withdraw = (): void => this.refuse(calls);
    signal.addEventListener('abort', withdraw);
    void Promise.all(calls.map(({ verdict }) => verdict)).then(() => signal.removeEventListener('abort', withdraw));
    this.#offer(reviews, signal).catch(withdraw);
    return calls.map((call) =>
      this.waiting.during(call.verdict, { label: 'review the edit', show: () => this.show(this.#filesOf(call)[0]) }),
    );
  }

  accept(call: PendingCall): void {
    this.settle(() => {
      for (const review of this.#filesOf(call)) review.accept(call);
    });
  }

  refuse(calls: PendingCall[], reason?: string): void {
    this.settle(() => {
      for (const call of calls) call.refuse(reason);
      for (const call of calls) for (const review of this.#filesOf(call)) review.reject(reason, call);
    });
  }

  /** Runs an answer, and puts the next diff in the place of one that it ended. `inEditor`: the keyboard is there. */
  settle(answer: () => void, inEditor = false): void {
    const earlier = this.#reviews.map((review, index) => ({ review, index, proposal: review.proposal }));
    answer();
    this.#reviews = this.#reviews.filter(({ calls }) => calls.length > 0);
    this.#setContexts();
    const ended = earlier.filter(({ review, proposal }) => this.at(proposal.right) !== review);
    void this.#withTabs(async () => {
      const seen = ended.find(({ proposal }) => proposal.visibleIn);
      const onward = [...earlier.slice(seen?.index).map(({ review }) => review), ...this.#reviews];
      const open = onward.filter((review) => this.#reviews.includes(review));
      const next = open.find(({ chatId }) => chatId === seen?.review.chatId) ?? open[0];
      const group = seen?.proposal.visibleIn;
      const hadKeyboard = inEditor && group?.isActive === true;
      if (group && next) await this.#open(next, group.viewColumn, hadKeyboard);
      for (const { proposal } of ended) await proposal.discard(hadKeyboard && proposal === seen?.proposal);
    });
  }

  /** At the user's wish. */
  show(review: FileReview | undefined, takeFocus = true): Promise<unknown> {
    return this.#withTabs(async () => {
      const group = review?.proposal.tabs[0]?.group ?? this.#visible()?.visibleIn;
      if (review && this.#reviews.includes(review)) await this.#open(review, group?.viewColumn, takeFocus);
    });
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  /** Never in the place of a diff that is being read, of an editor that is being typed in, or of a terminal. */
  async #offer(reviews: FileReview[], signal: AbortSignal): Promise<void> {
    if (this.typing.isInEditor) await this.typing.untilQuiet(signal);
    await this.#withTabs(async () => {
      const first = reviews.find((review) => this.#reviews.includes(review));
      if (!first || this.#visible()) return;
      const inTerminal = vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputTerminal;
      await this.#open(first, this.typing.isInEditor || inTerminal ? vscode.ViewColumn.Beside : undefined, false);
    });
  }

  async #open(review: FileReview, viewColumn: vscode.ViewColumn | undefined, takeFocus: boolean): Promise<void> {
    const { proposal } = review;
    await proposal.open(review.title, { viewColumn, preserveFocus: !takeFocus });
    if (review.proposal === proposal && proposal.visibleIn) review.shownAt ??= performance.now();
    await closeProposalTabs((uri) => !proposal.owns(uri), this.#files);
  }

  #visible(): Proposal | undefined {
    return this.#reviews.find(({ proposal }) => proposal.visibleIn)?.proposal;
  }

  #filesOf(call: PendingCall): FileReview[] {
    return this.#reviews.filter(({ calls }) => calls.includes(call));
  }

  #withTabs(work: () => Promise<void>): Promise<unknown> {
    return this.#tabWork.run(work).catch((error: unknown) => {
      void vscode.window.showErrorMessage(notificationText(`A diff did not open or close. ${messageOf(error)}`));
    });
  }

  #setContexts(): void {
    void vscode.commands.executeCommand('setContext', 'deckhand.editPending', this.#reviews.length > 0);
    void vscode.commands.executeCommand('setContext', 'deckhand.severalFilesPending', this.#reviews.length > 1);
  }
}

function byFile(calls: PendingCall[]): FileEdits[] {
  const files = new Map<string, FileEdits>();
  for (const call of calls) {
    for (const write of call.writes) {
      const edits = files.get(write.path);
      if (edits) edits.add(call, write);
      else files.set(write.path, new FileEdits(call, write));
    }
  }
  return [...files.values()];
}
