import { randomUUID } from 'node:crypto';
import type { Session } from '../../engine/session.js';
import type { TurnEndEntry } from '../../protocol/entries.js';
import type { SessionEvent } from '../../protocol/events.js';
import type { Journal } from '../../store/journal.js';
import { contextAfter } from './context-state.js';
import { JobQueue } from './job-queue.js';
import type { Listeners } from './listeners.js';
import { tokenUsage } from './messages.js';
import type { IContextWindowState, IExecutionResult, ITurnHandle } from './session-types.js';
import { transcriptOf } from './transcript.js';
import { Turn } from './turn.js';

const SHUT_DOWN = 'The session was shut down.';

/** Runs a session's prompts and compactions in order, and tells the listeners how each goes. */
export class TurnRunner {
  running: Turn | undefined;
  readonly #queue = new JobQueue();
  /** What listeners have thrown during the running turn. */
  readonly #thrown: unknown[] = [];
  #context: IContextWindowState;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly session: Session,
    private readonly journal: Journal,
    private readonly listeners: Listeners,
  ) {
    this.#context = journal.records.reduce(contextAfter, { usedTokens: 0 });
  }

  get context(): IContextWindowState {
    return { ...this.#context };
  }

  submit(text: string): ITurnHandle {
    const completed = this.#enqueue((turn) => this.#answer(turn, text));
    // A caller who goes by the events never looks at this promise.
    completed.catch(() => undefined);
    return { turnId: randomUUID(), completed };
  }

  compact(instructions: string | undefined): Promise<void> {
    return this.#enqueue(async (turn) => {
      const end = await this.session.compact(instructions);
      this.running = undefined;
      if (end.outcome === 'failed') throw turn.error(end.failure);
      if (end.outcome === 'interrupted') throw new Error('The compaction was stopped.');
    });
  }

  add(event: SessionEvent): void {
    this.running?.add(event);
    const context = contextAfter(this.#context, event);
    if (context === this.#context) return;
    this.#context = context;
    this.listeners.emit('context_update', this.context);
  }

  /** Ends the running turn, which then rejects with `error`. */
  fail(error: unknown): void {
    this.#thrown.push(error);
    this.session.stop();
  }

  cancelWaiting(): void {
    this.#queue.cancel('The prompt was cancelled before it ran.');
  }

  close(): Promise<void> {
    this.#queue.cancel(SHUT_DOWN);
    this.#closing ??= this.session.close().then(() => this.#queue.drained());
    return this.#closing;
  }

  #enqueue<Result>(job: (turn: Turn) => Promise<Result>): Promise<Result> {
    if (this.#closing) throw new Error(SHUT_DOWN);
    return this.#queue.add(() => {
      this.running = new Turn(this.listeners);
      return job(this.running).finally(() => {
        const thrown = this.#thrown.splice(0);
        if (thrown.length > 0) throw thrown[0];
      });
    });
  }

  async #answer(turn: Turn, text: string): Promise<IExecutionResult> {
    const { listeners } = this;
    // Sent first, so that a listener can already stop it.
    const ending = this.session.send({ text });
    listeners.emit('user_message', text);
    listeners.emit('thinking', true);
    const end = await ending;
    this.running = undefined;
    listeners.emit('thinking', false);
    if (end.outcome === 'failed') {
      const error = turn.error(end.failure);
      listeners.emit('error', error);
      throw error;
    }
    const result = this.#resultOf(turn, end);
    listeners.emit(end.outcome === 'done' ? 'complete' : 'interrupted', result);
    return result;
  }

  #resultOf({ response, toolSummaries }: Turn, { usage }: TurnEndEntry): IExecutionResult {
    return {
      response,
      history: transcriptOf(this.journal.records),
      toolSummaries,
      contextState: this.context,
      ...(!usage.estimated && { usage: tokenUsage(usage) }),
    };
  }
}
