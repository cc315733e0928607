import { randomUUID } from 'node:crypto';
import type { Prompt } from '../../protocol/entries.js';
import type { Draft } from '../../protocol/panel.js';

export interface QueuedMessage {
  id: string;
  /** As the user left it, to give back if it is never sent. */
  draft: Draft;
  prompt: Prompt;
}

/** Messages sent during a turn, until the model gets them or the user takes them back. */
export class SendQueue {
  messages: readonly QueuedMessage[] = [];
  #filled = new AbortController();

  constructor(private readonly onChange: () => void) {}

  /** Fires as soon as a message waits. */
  get filled(): AbortSignal {
    return this.#filled.signal;
  }

  add(draft: Draft, prompt: Prompt): void {
    this.messages = [...this.messages, { id: randomUUID(), draft, prompt }];
    this.#filled.abort();
    this.onChange();
  }

  /** Removes one message, or all. */
  take(id?: string): QueuedMessage[] {
    const taken = this.messages.filter((message) => id === undefined || message.id === id);
    if (taken.length === 0) return [];
    this.messages = this.messages.filter((message) => !taken.includes(message));
    if (this.messages.length === 0) this.#filled = new AbortController();
    this.onChange();
    return taken;
  }
}

/** As one message, so that the roles still take turns. */
export function joinPrompts(messages: readonly QueuedMessage[]): Prompt {
  return {
    text: messages.map(({ prompt }) => prompt.text).join('\n\n'),
    attachments: messages.flatMap(({ prompt }) => prompt.attachments ?? []),
    images: messages.flatMap(({ prompt }) => prompt.images ?? []),
  };
}
