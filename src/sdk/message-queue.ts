import type { SDKMessage } from './messages.js';

/** Holds messages until the consumer takes them. */
export class MessageQueue {
  #incoming: SDKMessage[] = [];
  /** The oldest is last, as taking from the front of a long array is slow. */
  #outgoing: SDKMessage[] = [];
  #ending: { error?: unknown } | undefined;
  readonly #waiting: (() => void)[] = [];

  push(message: SDKMessage): void {
    if (this.#ending) return;
    this.#incoming.push(message);
    this.#wake();
  }

  /** Ends after the messages that it holds: quietly, or by throwing `error` once. */
  end(error?: unknown): void {
    this.#ending ??= { error };
    this.#wake();
  }

  /** Ends at once. */
  discard(error?: unknown): void {
    this.#incoming = [];
    this.#outgoing = [];
    this.#ending = { error };
    this.#wake();
  }

  /** The next message, if one is there already. */
  poll(): SDKMessage | undefined {
    if (this.#outgoing.length === 0) this.#outgoing = this.#incoming.splice(0).reverse();
    return this.#outgoing.pop();
  }

  /** The next message, or undefined at the end. */
  async take(): Promise<SDKMessage | undefined> {
    for (;;) {
      const message = this.poll();
      if (message) return message;
      if (this.#ending) break;
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
    const { error } = this.#ending;
    this.#ending = {};
    if (error !== undefined) throw error;
    return undefined;
  }

  #wake(): void {
    while (this.#waiting.length > 0) this.#waiting.shift()?.();
  }
}
