import * as vscode from 'vscode';
import { hunksOf, withExactLines } from '../../changes/hunks.js';
import { type ChangesOwner, type ChangesView, ownerOf } from '../changes/changes-view.js';
import { rejectHunk } from '../changes/hunk-commands.js';
import { WhiteSpaceNotes } from '../changes/white-space-notes.js';
import { titleOfChat } from '../chat/chat-title.js';
import { DRAFT_SCHEME, DRAFT_TITLE } from '../names.js';
import type { DraftReview } from './draft-review.js';
import { draftUri, projectPathOf } from './draft-uri.js';
import { byPath, type ReviewedChange } from './reviewed-change.js';

const TITLE_CHARS = 24;

/** The drafts' changes in the changes view, and what that view has shown of them. */
export class DraftDiffs implements vscode.Disposable {
  /** The changes for which the tab with all files was opened, and those among them that it has a row for. By path. */
  #opened: Record<'changes' | 'rows', ReadonlyMap<string, ReviewedChange>> | undefined;
  readonly #subscriptions = vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(() => this.#setContext()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.#setContext()),
    new WhiteSpaceNotes((document) => this.#textsOf(document)),
  );

  constructor(
    private readonly view: ChangesView,
    private readonly find: (chatId: string) => DraftReview | undefined,
  ) {}

  /** The id of the draft that the active tab shows. */
  get active(): string | undefined {
    return this.view.activeOwner || undefined;
  }

  async show(review: DraftReview, sinceSeen = false): Promise<void> {
    const rows = sinceSeen ? review.sinceSeen : review.changes;
    this.#opened = { changes: byPath(review.changes), rows: byPath(rows) };
    await this.view.show(rows, undefined, ownerFor(review, sinceSeen));
    this.#setContext();
  }

  showFile(review: DraftReview, path: string): Promise<void> {
    return this.view.show(review.changes, path, ownerFor(review));
  }

  /** Whether the draft's tab with all files is open, and was opened without one of these. */
  lacks(review: DraftReview, changes: readonly ReviewedChange[]): boolean {
    const owner = ownerFor(review);
    const sides = (change: ReviewedChange): string => this.view.sidesOf(change, owner).join();
    const isShown = (change: ReviewedChange): boolean => {
      const opened = this.#opened?.changes.get(change.diff.path);
      // A row's right side follows the file.
      const isCurrent = this.#opened?.rows.has(change.diff.path) || opened?.after === change.after;
      return opened !== undefined && isCurrent && sides(opened) === sides(change);
    };
    return this.view.tabOf(review.id) !== undefined && !changes.every(isShown);
  }

  /** The files that the draft's open tab shows as new, deleted or binary changes, and that the draft no longer has. */
  leftovers(review: DraftReview): string[] {
    const opened = this.view.tabOf(review.id) ? [...(this.#opened?.changes.values() ?? [])] : [];
    const present = byPath(review.changes);
    // Any other row follows its file, and so shows no change.
    return opened.flatMap(({ diff: { path, created, deleted, remark } }) =>
      (created || deleted || remark) && !present.has(path) ? path : [],
    );
  }

  /** For files that have left the draft, or come back. The tab with all files opens again if it was in sight. */
  async follow(review: DraftReview, moved: readonly string[]): Promise<void> {
    const { id, changes } = review;
    if (changes.length === 0) return this.view.close(id);
    for (const path of moved) await this.view.close(id, path);
    const tab = moved.length > 0 ? this.view.tabOf(id) : undefined;
    if (tab) await (tab.isActive ? this.show(review) : this.view.close(id));
  }

  close(chatId: string): Promise<void> {
    return this.view.close(chatId);
  }

  /** The file that has the cursor. */
  get activePath(): string {
    const uri = vscode.window.activeTextEditor?.document.uri;
    if (!uri || !ownerOf(uri)) throw new Error('Put the cursor in a file of the draft first.');
    return projectPathOf(uri);
  }

  /** False if the file is one hunk, being new, deleted or no text. */
  async dropHunk(review: DraftReview): Promise<boolean> {
    const change = this.#shownChange(review, this.activePath);
    if (!change) throw new Error('The draft has not changed this file.');
    const [left, right] = this.view.sidesOf(change, ownerFor(review));
    if (!left || right?.scheme !== DRAFT_SCHEME) return false;
    const [document, before] = [await vscode.workspace.openTextDocument(right), change.before ?? ''];
    await rejectHunk({
      left,
      right,
      before,
      get hunks() {
        return hunksOf(before, document.getText());
      },
    });
    return true;
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #shownChange(review: DraftReview, path: string): ReviewedChange | undefined {
    return (this.view.tabOf(review.id)?.isActive && this.#opened?.rows.get(path)) || review.changeOf(path);
  }

  #textsOf(document: vscode.TextDocument): [string, string] | undefined {
    const review = document.uri.scheme === DRAFT_SCHEME ? this.find(document.uri.query) : undefined;
    const path = projectPathOf(document.uri);
    const before = review && this.#shownChange(review, path)?.before;
    if (typeof before !== 'string') return undefined;
    // The listed text has each line's own end, but may lag behind the typing.
    const [after, shown] = [review?.changeOf(path)?.after ?? '', document.getText()];
    return [before, withExactLines(shown, [before, after])];
  }

  #setContext(): void {
    void vscode.commands.executeCommand('setContext', 'deckhand.draftTabActive', this.active !== undefined);
  }
}

function ownerFor({ id, chat }: DraftReview, sinceSeen = false): ChangesOwner {
  const title = `${DRAFT_TITLE}${sinceSeen ? ', since you looked' : ''}: ${titleOfChat(chat, TITLE_CHARS)}`;
  return { id, title, remark: 'draft', uriOf: (path) => draftUri(id, path) };
}
