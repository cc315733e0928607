import { randomUUID } from 'node:crypto';
import type { Chat, Sent } from '../../app/chat.js';
import type { TurnEndEntry } from '../../protocol/entries.js';
import type { SessionEvent } from '../../protocol/events.js';
import type { Listeners } from './listeners.js';
import { tokenUsage } from './messages.js';
import type { IContextWindowState, IExecutionResult, ITurnHandle } from './session-types.js';
import { transcriptOf } from './transcript.js';
import { Turn } from './turn.js';

const SHUT_DOWN = 'The session was shut down.';

/** Tells the listeners how each prompt and compaction of a chat goes. */
export class TurnRunner {
  running: Turn | undefined;
  /** Settles the running turn's promise, before the next turn starts. */
  #conclude: ((end: TurnEndEntry) => void) | undefined;
  /** What listeners have thrown during the running turn. */
  readonly #thrown: unknown[] = [];
  #context: IContextWindowState;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly chat: Chat,
    private readonly listeners: Listeners,
  ) {
    this.#context = chat.journal.records.reduce(contextAfter, { usedTokens: 0 });
    chat.on('event', (event) => this.#add(event));
  }

  get context(): IContextWindowState {
    return { ...this.#context };
  }

  submit(text: string): ITurnHandle {
    const completed = this.#follow(
      (begin) =>
        this.chat.prompt(
          { text },
          {
            onStart: () => {
              begin();
              this.listeners.emit('user_message', text);
              this.listeners.emit('thinking', true);
            },
          },
        ),
      (turn, end) => this.#answer(turn, end),
    );
    // A caller who goes by the events never looks at this promise.
    completed.catch(() => undefined);
    return { turnId: randomUUID(), completed };
  }

  compact(instructions: string | undefined): Promise<void> {
    return this.#follow(
      (onStart) => this.chat.compact(instructions, { onStart }),
      (turn, end) => {
        if (end.outcome === 'failed') throw turn.error(end.failure);
        if (end.outcome === 'interrupted') throw new Error('The compaction was stopped.');
      },
    );
  }

  /** Ends the running turn, which then rejects with `error`. */
  fail(error: unknown): void {
    this.#thrown.push(error);
    this.chat.queue.abort();
  }

  close(): Promise<void> {
    this.#closing ??= this.chat.close();
    return this.#closing;
  }

  #follow<Result>(
    send: (begin: () => void) => Sent,
    resultOf: (turn: Turn, end: TurnEndEntry) => Result,
  ): Promise<Result> {
    if (this.#closing) throw new Error(SHUT_DOWN);
    return new Promise((resolve, reject) => {
      const begin = (): void => {
        const turn = new Turn(this.listeners);
        this.running = turn;
        this.#conclude = (end) => {
          this.running = undefined;
          try {
            const result = resultOf(turn, end);
            if (this.#thrown.length === 0) resolve(result);
          } catch (error) {
            this.#thrown.push(error);
          }
          if (this.#thrown.length > 0) reject(this.#thrown.splice(0)[0]);
        };
      };
      void send(begin).then((end) => {
        if (!end) reject(new Error(this.#closing ? SHUT_DOWN : 'The prompt was cancelled before it ran.'));
      });
    });
  }

  #add(event: SessionEvent): void {
    this.running?.add(event);
    if (event.type === 'turn_end') this.#conclude?.(event);
    const context = contextAfter(this.#context, event);
    if (context === this.#context) return;
    this.#context = context;
    this.listeners.emit('context_update', this.context);
  }

  #answer(turn: Turn, end: TurnEndEntry): IExecutionResult {
    const { listeners } = this;
    listeners.emit('thinking', false);
    if (end.outcome === 'failed') {
      const error = turn.error(end.failure);
      listeners.emit('error', error);
      throw error;
    }
    const result = {
      response: turn.response,
      history: transcriptOf(this.chat.journal.records),
      toolSummaries: turn.toolSummaries,
      contextState: this.context,
      ...(!end.usage.estimated && { usage: tokenUsage(end.usage) }),
    };
    listeners.emit(end.outcome === 'done' ? 'complete' : 'interrupted', result);
    return result;
  }
}

/** Returns `state` itself if the event says nothing of the context. */
function contextAfter(state: IContextWindowState, event: SessionEvent): IContextWindowState {
  if (event.parentCallId !== undefined) return state;
  if (event.type === 'context') return stateOf(event.usedTokens, event.windowTokens);
  if (event.type !== 'assistant') return state;
  return stateOf(event.usage.inputTokens + event.usage.outputTokens, state.maxTokens);
}

function stateOf(usedTokens: number, maxTokens: number | undefined): IContextWindowState {
  if (!maxTokens) return { usedTokens };
  const usedPercentage = Math.min(100, (100 * usedTokens) / maxTokens);
  return { usedTokens, maxTokens, usedPercentage, remainingPercentage: 100 - usedPercentage };
}
