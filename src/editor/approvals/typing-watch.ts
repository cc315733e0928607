import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

const QUIET_MS = 1200;
// Someone who stops to think has not left.
const STILL_THERE_MS = 20_000;

type Place = vscode.TextDocument | 'terminal' | 'chat';

/** Knows when and where the user last typed. Of a terminal, the API shows only the first key and each Enter. */
export class TypingWatch implements vscode.Disposable {
  #lastKeyAt = Number.NEGATIVE_INFINITY;
  #place: Place | undefined;
  readonly #subscriptions = vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor }) => {
      if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) this.noteKey(textEditor.document);
    }),
    // Backspace, Delete and Undo do not count as keys above.
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      const erased = contentChanges.some(({ text, range }) => text === '' && range.isSingleLine);
      const byHand = reason !== undefined || (erased && contentChanges.length === 1);
      if (byHand && document === vscode.window.activeTextEditor?.document) this.noteKey(document);
    }),
    vscode.window.onDidChangeTerminalState((terminal) => this.#noteTerminal(terminal)),
    vscode.window.onDidStartTerminalShellExecution(({ terminal }) => this.#noteTerminal(terminal)),
  );

  /** Whether the user is writing in the active editor, so that no other may take its place. */
  get isInEditor(): boolean {
    return this.#isIn(vscode.window.activeTextEditor?.document);
  }

  /** Whether the user may be typing where their keys cannot be seen. */
  get isInTerminal(): boolean {
    return this.#isIn('terminal');
  }

  noteKey(place: Place = 'chat'): void {
    this.#lastKeyAt = performance.now();
    this.#place = place;
  }

  async untilQuiet(signal: AbortSignal): Promise<void> {
    const remaining = (): number => this.#lastKeyAt + QUIET_MS - performance.now();
    while (remaining() > 0) await sleep(remaining(), undefined, { signal });
    signal.throwIfAborted();
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #isIn(place: Place | undefined): boolean {
    return place === this.#place && performance.now() - this.#lastKeyAt < STILL_THERE_MS;
  }

  /** A task runs commands in a terminal too. */
  #noteTerminal({ state }: vscode.Terminal): void {
    if (state.isInteractedWith) this.noteKey('terminal');
  }
}
