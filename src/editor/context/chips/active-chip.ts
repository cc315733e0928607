import * as vscode from 'vscode';
import type { Chip } from '../../../protocol/input.js';
import { isLeftOver } from '../../changes/changes-view.js';
import { editorChip, isAttachable } from './chip.js';

const DEBOUNCE_MS = 100;

/** Follows the file that the user last worked in, for as long as it is in sight. */
export class ActiveChip implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #subscriptions = vscode.Disposable.from(
    this.#changed,
    vscode.window.onDidChangeActiveTextEditor(() => this.#schedule()),
    vscode.window.onDidChangeVisibleTextEditors(() => this.#schedule()),
    vscode.window.tabGroups.onDidChangeTabs(() => this.#schedule()),
    vscode.window.onDidChangeTextEditorSelection(() => this.#schedule()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document === this.#editor?.document && this.#schedule()),
  );
  #editor: vscode.TextEditor | undefined;
  #announced: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  get chip(): Chip | null {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    if (isAttachable(activeTextEditor)) this.#editor = activeTextEditor;
    const editor = this.#editor;
    return editor && visibleTextEditors.includes(editor) && !isLeftOver(editor) ? editorChip(editor) : null;
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#subscriptions.dispose();
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const ref = this.chip?.ref ?? '';
      if (ref !== this.#announced) this.#changed.fire();
      this.#announced = ref;
    }, DEBOUNCE_MS);
  }
}
