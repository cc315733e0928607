import * as vscode from 'vscode';
import { type Hunk, hunkAt, type Side } from '../../../changes/hunks.js';
import type { Proposal } from './proposal.js';

/** Gives the hunk at the cursor its old lines back, and moves on to the next. Undo takes that back. */
export async function rejectHunk(proposal: Proposal): Promise<void> {
  const right = proposal.editorOf(proposal.right);
  const cursor = cursorIn(proposal);
  const hunk = cursor && hunkAt(proposal.review.hunks, cursor.side, cursor.line);
  if (!right || !hunk) return void vscode.window.showInformationMessage('Put the cursor in the change to reject.');
  const old = proposal.review.oldTextOf(hunk);
  const range = right.document.validateRange(new vscode.Range(hunk.right.start, 0, hunk.right.end, 0));
  if (!(await right.edit((edit) => edit.replace(range, old)))) throw new Error('The hunk changed. Try again.');
  const { hunks } = proposal.review;
  const next = hunks.find(({ left }) => left.start >= hunk.left.end) ?? hunks.at(-1);
  if (next) goTo(proposal, next, hunks);
  else vscode.window.setStatusBarMessage('No change is left in this file.', 5000);
}

/** False if there is no further hunk in that direction. */
export function stepHunk(proposal: Proposal, step: 1 | -1): boolean {
  const { hunks } = proposal.review;
  const { side, line } = cursorIn(proposal) ?? { side: 'right', line: 0 };
  const here = hunkAt(hunks, side, line);
  const others = hunks.filter((hunk) => hunk !== here);
  const next =
    step === 1 ? others.find((hunk) => hunk[side].start > line) : others.findLast((hunk) => hunk[side].start <= line);
  if (next) goTo(proposal, next, hunks);
  return next !== undefined;
}

export function goToEnd(proposal: Proposal, end: 'first' | 'last'): void {
  const { hunks } = proposal.review;
  const hunk = hunks.at(end === 'first' ? 0 : -1);
  if (hunk) goTo(proposal, hunk, hunks);
}

function cursorIn(proposal: Proposal): { side: Side; line: number } | undefined {
  const side = vscode.window.activeTextEditor?.document.uri.query === proposal.left.query ? 'left' : 'right';
  const editor = proposal.editorOf(proposal[side]);
  return editor && { side, line: editor.selection.active.line };
}

function goTo(proposal: Proposal, hunk: Hunk, hunks: Hunk[]): void {
  for (const side of ['left', 'right'] as const) {
    const editor = proposal.editorOf(proposal[side]);
    const at = new vscode.Selection(hunk[side].start, 0, hunk[side].start, 0);
    if (editor) editor.selection = at;
    if (side === 'right') editor?.revealRange(at, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
  vscode.window.setStatusBarMessage(`Hunk ${hunks.indexOf(hunk) + 1} of ${hunks.length}`, 3000);
}
