import * as vscode from 'vscode';

export interface Wait {
  /** What the status bar says while nothing else waits. */
  label: string;
  show(): unknown;
}

/** All that waits for the user, oldest first, and its item in the status bar. */
export class Waiting implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #waits = new Set<Wait>();
  readonly #status = vscode.window.createStatusBarItem('deckhand.waiting', vscode.StatusBarAlignment.Right);

  constructor() {
    this.#status.name = 'Deckhand Approvals';
    this.#status.tooltip = 'Show what waits for your answer';
    this.#status.command = 'deckhand.showWaiting';
    this.#status.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  }

  get count(): number {
    return this.#waits.size;
  }

  /** Counts `wait` until `answer` settles. */
  during<T>(answer: Promise<T>, wait: Wait): Promise<T> {
    this.#waits.add(wait);
    this.refresh();
    return answer.finally(() => {
      this.#waits.delete(wait);
      this.refresh();
    });
  }

  showOldest(): unknown {
    const [oldest] = this.#waits;
    return oldest?.show();
  }

  dispose(): void {
    this.#status.dispose();
    this.#changed.dispose();
  }

  /** Also for a change within something that waits. */
  refresh(): void {
    const [oldest] = this.#waits;
    this.#status.text = `$(bell-dot) Deckhand: ${this.count === 1 ? oldest?.label : `${this.count} approvals wait`}`;
    if (oldest) this.#status.show();
    else this.#status.hide();
    void vscode.commands.executeCommand('setContext', 'deckhand.waiting', this.count > 0);
    this.#changed.fire();
  }
}
