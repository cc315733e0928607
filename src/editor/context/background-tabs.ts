import * as vscode from 'vscode';
import { OneAtATime } from '../../protocol/one-at-a-time.js';
import { tabsOf } from '../workspace/documents.js';

const TEXT_EDITOR = 'default';

/** Tabs behind the user's own, for language servers that look only at files that have one. */
export class BackgroundTabs {
  readonly #opened = new Map<string, vscode.Uri>();
  #clicks: vscode.Disposable | undefined;
  readonly #work = new OneAtATime();

  open(uri: vscode.Uri): Promise<unknown> {
    return this.#inTurn(async () => {
      if (tabsOf(uri).length > 0) return;
      const options = { background: true, preserveFocus: true, preview: false };
      await vscode.commands.executeCommand('vscode.openWith', uri, TEXT_EDITOR, options);
      this.#opened.set(uri.toString(), uri);
      this.#clicks ??= vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor }) => {
        const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
        if (kind === Keyboard || kind === Mouse) this.#opened.delete(textEditor.document.uri.toString());
      });
    });
  }

  /** Leaves the tabs that the user has turned to since. */
  closeAll(): Promise<unknown> {
    return this.#inTurn(async () => {
      const ours = [...this.#opened.values()].flatMap(tabsOf);
      // Where no tab is the user's, one of ours is in front without their doing.
      const isChosen = (tab: vscode.Tab): boolean =>
        tab.isActive && tab.group.tabs.some((other) => !ours.includes(other));
      const tabs = ours.filter((tab) => !tab.isDirty && !tab.isPinned && !isChosen(tab));
      this.#opened.clear();
      this.#clicks?.dispose();
      this.#clicks = undefined;
      if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
    });
  }

  #inTurn(step: () => Promise<void>): Promise<unknown> {
    // A file may be gone by now, and a tab closed.
    return this.#work.run(step).catch(() => undefined);
  }
}
