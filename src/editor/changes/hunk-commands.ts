import * as vscode from 'vscode';
import { type Hunk, hunkAt, oldTextOf, type Side } from '../../changes/hunks.js';

/** A text diff that is on the screen. */
export interface ShownDiff {
  readonly left: vscode.Uri;
  readonly right: vscode.Uri;
  /** The left side's text. */
  readonly before: string;
  /** With all that the user has done to the right side. */
  readonly hunks: Hunk[];
}

/** Gives the hunk at the cursor its old lines back, and moves on to the next. Undo takes that back. */
export async function rejectHunk(diff: ShownDiff): Promise<void> {
  const right = editorOf(diff.right);
  const cursor = cursorIn(diff);
  const hunk = cursor && hunkAt(diff.hunks, cursor.side, cursor.line);
  if (!right || !hunk) return void vscode.window.showInformationMessage('Put the cursor in the change to reject.');
  const old = oldTextOf(diff.before, hunk);
  const range = right.document.validateRange(new vscode.Range(hunk.right.start, 0, hunk.right.end, 0));
  if (!(await right.edit((edit) => edit.replace(range, old)))) throw new Error('The hunk changed. Try again.');
  const { hunks } = diff;
  const next = hunks.find(({ left }) => left.start >= hunk.left.end) ?? hunks.at(-1);
  if (next) goTo(diff, next, hunks);
  else vscode.window.setStatusBarMessage('No change is left in this file.', 5000);
}

/** False if there is no further hunk in that direction. */
export function stepHunk(diff: ShownDiff, step: 1 | -1): boolean {
  const { hunks } = diff;
  const { side, line } = cursorIn(diff) ?? { side: 'right', line: 0 };
  const here = hunkAt(hunks, side, line);
  const others = hunks.filter((hunk) => hunk !== here);
  const next =
    step === 1 ? others.find((hunk) => hunk[side].start > line) : others.findLast((hunk) => hunk[side].start <= line);
  if (next) goTo(diff, next, hunks);
  return next !== undefined;
}

export function goToEnd(diff: ShownDiff, end: 'first' | 'last'): void {
  const { hunks } = diff;
  const hunk = hunks.at(end === 'first' ? 0 : -1);
  if (hunk) goTo(diff, hunk, hunks);
}

function cursorIn(diff: ShownDiff): { side: Side; line: number } | undefined {
  const side = isAt(vscode.window.activeTextEditor, diff.left) ? 'left' : 'right';
  const editor = editorOf(diff[side]);
  return editor && { side, line: editor.selection.active.line };
}

function goTo(diff: ShownDiff, hunk: Hunk, hunks: Hunk[]): void {
  for (const side of ['left', 'right'] as const) {
    const editor = editorOf(diff[side]);
    const at = new vscode.Selection(hunk[side].start, 0, hunk[side].start, 0);
    if (editor) editor.selection = at;
    if (side === 'right') editor?.revealRange(at, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
  vscode.window.setStatusBarMessage(`Hunk ${hunks.indexOf(hunk) + 1} of ${hunks.length}`, 3000);
}

function editorOf(uri: vscode.Uri): vscode.TextEditor | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find((editor) => isAt(editor, uri));
}

function isAt(editor: vscode.TextEditor | undefined, uri: vscode.Uri): boolean {
  return editor?.document.uri.toString() === uri.toString();
}
