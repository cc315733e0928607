import type { TurnEndEntry } from '../../protocol/entries.js';
import type { SessionEvent } from '../../protocol/events.js';
import { EMPTY_RECEIPT, wordReceipt } from '../../protocol/receipt.js';
import { displayPath } from '../../workspace/paths.js';
import { notificationText } from '../notification-text.js';

/** What "Run Task" gives back to the extension that called it. */
export interface TaskResult {
  outcome: TurnEndEntry['outcome'];
  /** The model's last words, or why the task failed. */
  text: string;
  changedFiles: string[];
}

/** What a palette task did. The changed files come from its receipts, not from the model's word. */
export class TaskReport {
  /** The prompt is in the journal. */
  started = false;
  #answer = '';
  readonly #changed = new Set<string>();

  constructor(private readonly folders: readonly string[]) {}

  add(event: SessionEvent): void {
    if (event.type === 'user') this.started = true;
    if (event.type === 'assistant' && !event.parentCallId) this.#answer = event.text;
    if (event.type === 'turn_end')
      for (const path of event.receipt?.files ?? []) this.#changed.add(displayPath(this.folders, path));
  }

  result(end: TurnEndEntry): TaskResult {
    const text = end.outcome === 'failed' ? end.failure.message : this.#answer;
    return { outcome: end.outcome, text, changedFiles: [...this.#changed] };
  }

  summary(end: TurnEndEntry): string {
    const receipt = end.receipt ?? EMPTY_RECEIPT;
    const evidence = `${wordReceipt(receipt, (path) => displayPath(this.folders, path)).summary}.`;
    if (end.outcome === 'failed') {
      const didWork = wordReceipt(receipt).tone !== undefined;
      return notificationText(`${notificationText(end.failure.message)} ${didWork ? evidence : ''}`, 800);
    }
    const answer = end.outcome === 'done' ? this.#answer.trim() || 'The model gave no answer.' : 'Stopped.';
    return notificationText(`${notificationText(answer)} — ${evidence}`, 800);
  }
}
