import * as vscode from 'vscode';
import type { ChatChange } from '../../protocol/undo.js';
import { visibleText } from '../../protocol/visible-text.js';
import { CHANGES_TITLE } from '../names.js';
import { SNAPSHOT_SCHEME, TextSnapshots } from './text-snapshots.js';

/** A chat's changes in VS Code's own diff editors. The right side is the file itself, so it can be worked on. */
export class ChangesView implements vscode.Disposable {
  readonly #snapshots = new TextSnapshots();

  constructor() {
    // A reload brings back tabs whose left sides were in memory.
    void closeTabs((tab) => isOfAllFiles(tab) || isOfOneFile(tab));
  }

  /** All of them in one tab, or those of the file at `path`. */
  async show(changes: ChatChange[], path?: string): Promise<void> {
    const wanted = changes.filter(({ diff }) => path === undefined || diff.path === path);
    const [first] = wanted;
    if (!first) return void vscode.window.showInformationMessage('This chat has no changes to show.');
    if (path !== undefined) {
      const [left, right] = this.#sidesOf(first).map((side) => side ?? this.#snapshots.of(path, ''));
      const title = `${visibleText(first.diff.label)} (changes of this chat)`;
      // Without `override`, an SVG or a notebook opens in its own kind of editor.
      return vscode.commands.executeCommand('vscode.diff', left, right, title, { override: false });
    }
    await closeTabs(isOfAllFiles);
    const rows = wanted.map((change) => [vscode.Uri.file(change.diff.path), ...this.#sidesOf(change)]);
    await vscode.commands.executeCommand('vscode.changes', CHANGES_TITLE, rows);
  }

  dispose(): void {
    this.#snapshots.dispose();
  }

  /** A side is undefined where there is no file. What is not text is told in words. */
  #sidesOf({ diff, before, after }: ChatChange): (vscode.Uri | undefined)[] {
    const snapshot = (text: string): vscode.Uri => this.#snapshots.of(diff.path, text);
    const remark = snapshot(`[${diff.remark ?? 'Not text'}]`);
    if (diff.deleted) return [before === null ? remark : snapshot(before), undefined];
    const inWords = after === null || after === before;
    const left = diff.created ? undefined : snapshot(inWords ? '' : (before ?? ''));
    return [left, inWords ? remark : vscode.Uri.file(diff.path)];
  }
}

/** The stable API has no input type for a multi-file diff. */
function isOfAllFiles({ label, input }: vscode.Tab): boolean {
  return label.startsWith(CHANGES_TITLE) && !(input instanceof vscode.TabInputText);
}

function isOfOneFile({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputTextDiff && input.original.scheme === SNAPSHOT_SCHEME;
}

/** Leaves those with unsaved typing. */
async function closeTabs(matches: (tab: vscode.Tab) => boolean): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => matches(tab) && !tab.isDirty);
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
}
