import * as vscode from 'vscode';

/** The "Deckhand" output channel. */
export class Log implements vscode.Disposable {
  readonly #channel = vscode.window.createOutputChannel('Deckhand', { log: true });

  write(level: 'info' | 'warn' | 'error', line: string): void {
    try {
      this.#channel[level](line);
    } catch {
      // A reload closes the channel while turns are still ending.
    }
  }

  show(): void {
    this.#channel.show();
  }

  dispose(): void {
    this.#channel.dispose();
  }
}
