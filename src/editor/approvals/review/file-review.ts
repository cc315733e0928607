import * as vscode from 'vscode';
import { mergeChanges } from '../../../changes/merge.js';
import { visibleText } from '../../../protocol/visible-text.js';
import { withoutBom } from '../../../workspace/files/encoding.js';
import { uriOf } from '../../workspace/documents.js';
import type { FileEdits } from './file-edits.js';
import type { PendingCall } from './pending-call.js';
import { Proposal } from './proposal.js';
import type { ProposalFiles } from './proposal-files.js';

/** One file of a review: its edits, and the diff that shows those that are still open. */
export class FileReview {
  proposal: Proposal;
  /** When the diff as it is now first came on the screen. */
  shownAt: number | undefined;

  constructor(
    readonly chatId: string,
    readonly edits: FileEdits,
    /** Such as "2 of 3", if the round changes several files. */
    private readonly place: string | undefined,
    private readonly files: ProposalFiles,
  ) {
    this.proposal = this.#propose(edits.after);
  }

  get calls(): PendingCall[] {
    return this.edits.calls;
  }

  get isGuarded(): boolean {
    return this.calls.some(({ isGuarded }) => isGuarded);
  }

  get label(): string {
    return visibleText(vscode.workspace.asRelativePath(uriOf(this.edits.path)));
  }

  get title(): string {
    const { before, after } = this.edits;
    const ink = (text: string): string => text.replace(/\s+/g, '');
    const kind = [before === null ? 'new file' : 'proposed edit', this.place].filter(Boolean).join(' ');
    const blank = before !== null && ink(before) === ink(after);
    const remarks = [kind, blank && 'white space only', this.isGuarded && 'guarded file'];
    return `${this.label} (${remarks.filter(Boolean).join(', ')})`;
  }

  /** Without a call, or once the user has changed the diff, it takes the whole right side. */
  accept(call?: PendingCall): void {
    const text = this.proposal.text();
    const isChanged = text !== this.edits.after;
    if (isChanged && withoutBom(text) === this.proposal.before) this.reject();
    else if (isChanged || !call) this.edits.acceptAs(text);
    else this.#change(() => this.edits.accept(call));
  }

  reject(reason?: string, call?: PendingCall): void {
    this.#change(() => this.edits.reject(reason, call));
  }

  /** The diff follows the answer, and keeps what the user typed in it. */
  #change(answer: () => void): void {
    const { before, after } = this.edits;
    answer();
    if (this.calls.length === 0 || (before === this.edits.before && after === this.edits.after)) return;
    const typed = this.proposal.text();
    this.proposal = this.#propose(mergeChanges(after, typed, this.edits.after) ?? typed);
    this.shownAt = undefined;
  }

  #propose(after: string): Proposal {
    return new Proposal(this.edits.path, this.edits.before ?? '', after, this.files);
  }
}
