import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import type { Session } from '../../engine/session.js';
import type { TurnEndEntry } from '../../protocol/entries.js';
import type { SessionEvent } from '../../protocol/events.js';
import { readChatName, writeChatName } from '../../store/chat-name.js';
import type { Journal } from '../../store/journal.js';
import { checkSessionOptions } from './check-options.js';
import { contextAfter } from './context-state.js';
import { JobQueue } from './job-queue.js';
import { type Listener, Listeners } from './listeners.js';
import { tokenUsage } from './messages.js';
import { openSession } from './open-session.js';
import type { IInteractiveSessionOptions, TPermissionResult, TProjectAccess } from './options.js';
import { Prompts } from './prompts.js';
import type { TUniversalMessage } from './provider-types.js';
import type {
  ICommand,
  ICommandResult,
  IContextWindowState,
  IExecutionResult,
  IInteractiveSessionEvents,
  IToolState,
  ITurnHandle,
} from './session-types.js';
import { transcriptOf } from './transcript.js';
import { Turn } from './turn.js';

const SHUT_DOWN = 'The session was shut down.';

/** One conversation, with events, abort and resume. */
export class InteractiveSession {
  readonly projectAccess: TProjectAccess;
  readonly #listeners = new Listeners((error) => this.#failTurn(error));
  readonly #prompts = new Prompts(this.#listeners);
  readonly #queue = new JobQueue();
  readonly #session: Session;
  readonly #journal: Journal;
  /** A name waits here until there is a journal to put it beside. */
  #unsavedName: string | undefined;
  #context: IContextWindowState;
  #turn: Turn | undefined;
  readonly #thrown: unknown[] = [];
  #closing: Promise<void> | undefined;

  /** Throws if an option is not valid. */
  constructor(options: IInteractiveSessionOptions) {
    checkSessionOptions(options);
    const cwd = resolve(options.cwd ?? '');
    this.projectAccess = options.projectAccess ?? {
      status: 'restricted',
      reason: 'WorkspaceAuthorityRequired',
      trustState: 'untrusted',
      displayPath: cwd,
    };
    const { session, journal } = openSession(cwd, options, {
      approver: this.#prompts.approver,
      answersQuestions: () => this.#listeners.has('ask_request'),
      onEvent: (event) => this.#onEvent(event),
    });
    this.#session = session;
    this.#journal = journal;
    if (options.sessionName !== undefined) this.setName(options.sessionName);
    this.#context = journal.records.reduce(contextAfter, { usedTokens: 0 });
  }

  /** A listener that throws ends the turn, and `completed` rejects with its error. */
  on<Name extends keyof IInteractiveSessionEvents>(event: Name, listener: Listener<Name>): void {
    this.#listeners.on(event, listener);
  }

  off<Name extends keyof IInteractiveSessionEvents>(event: Name, listener: Listener<Name>): void {
    this.#listeners.off(event, listener);
  }

  /** Resolves as soon as the prompt is running or queued. */
  async submit(text: string): Promise<ITurnHandle> {
    if (typeof text !== 'string' || text.trim() === '') throw new Error('Invalid prompt: expected some text.');
    const completed = this.#enqueue(() => this.#answer(text));
    // A caller who goes by the events never looks at this promise.
    completed.catch(() => undefined);
    return { turnId: randomUUID(), completed };
  }

  /** Summarises the conversation, after the prompts that wait. */
  async compactContext(instructions?: string): Promise<void> {
    await this.#enqueue(async () => {
      const turn = new Turn(this.#listeners);
      this.#turn = turn;
      const end = await this.#session.compact(instructions);
      this.#turn = undefined;
      if (end.outcome === 'failed') throw turn.error(end.failure);
      if (end.outcome === 'interrupted') throw new Error('The compaction was stopped.');
    });
  }

  /** Ends the running turn and its tool at once, and empties the queue. */
  abort(): void {
    this.cancelQueue();
    this.#session.stop();
  }

  cancelQueue(): void {
    this.#queue.cancel('The prompt was cancelled before it ran.');
  }

  /** Ends the turn, the queue and every process that the session started. */
  shutdown(): Promise<void> {
    this.#queue.cancel(SHUT_DOWN);
    this.#closing ??= this.#session.close().then(() => this.#queue.drained());
    return this.#closing;
  }

  /** Does nothing if the request is no longer open. */
  resolvePermission(id: string, result: TPermissionResult): void {
    this.#prompts.resolvePermission(id, result);
  }

  /** Takes one text for each question, or null to decline. */
  resolveAsk(id: string, response: readonly string[] | null): void {
    this.#prompts.resolveAsk(id, response);
  }

  listCommands(): ICommand[] {
    return [{ name: 'compact', description: 'Summarise the conversation to make room' }];
  }

  /** Resolves to null if there is no such command. */
  async executeCommand(name: string, args = ''): Promise<ICommandResult | null> {
    if (name !== 'compact') return null;
    await this.compactContext(args.trim() || undefined);
    return { success: true, message: 'The conversation was summarised.' };
  }

  getSessionId(): string {
    return this.#session.id;
  }

  getMessages(): TUniversalMessage[] {
    return transcriptOf(this.#journal.records);
  }

  getContextState(): IContextWindowState {
    return { ...this.#context };
  }

  getStreamingText(): string {
    return this.#turn?.stream.text ?? '';
  }

  getActiveTools(): IToolState[] {
    return this.#turn?.activeTools ?? [];
  }

  isExecuting(): boolean {
    return this.#turn !== undefined;
  }

  getName(): string | undefined {
    return this.#unsavedName ?? readChatName(this.#journal.path);
  }

  setName(name: string): void {
    this.#unsavedName = this.#journal.exists() ? undefined : name;
    if (this.#unsavedName === undefined) writeChatName(this.#journal.path, name);
  }

  #enqueue<Result>(job: () => Promise<Result>): Promise<Result> {
    if (this.#closing) throw new Error(SHUT_DOWN);
    return this.#queue.add(() =>
      job().finally(() => {
        const thrown = this.#thrown.splice(0);
        if (thrown.length > 0) throw thrown[0];
      }),
    );
  }

  async #answer(text: string): Promise<IExecutionResult> {
    const turn = new Turn(this.#listeners);
    this.#turn = turn;
    const running = this.#session.send({ text });
    this.#listeners.emit('user_message', text);
    this.#listeners.emit('thinking', true);
    const end = await running;
    this.#turn = undefined;
    this.#listeners.emit('thinking', false);
    if (this.#unsavedName !== undefined) this.setName(this.#unsavedName);
    if (end.outcome === 'failed') {
      const error = turn.error(end.failure);
      this.#listeners.emit('error', error);
      throw error;
    }
    const result = this.#resultOf(turn, end);
    this.#listeners.emit(end.outcome === 'done' ? 'complete' : 'interrupted', result);
    return result;
  }

  #resultOf({ response, toolSummaries }: Turn, { usage }: TurnEndEntry): IExecutionResult {
    const counted = !usage.estimated && { usage: tokenUsage(usage) };
    return { response, history: this.getMessages(), toolSummaries, contextState: this.getContextState(), ...counted };
  }

  #onEvent(event: SessionEvent): void {
    this.#turn?.add(event);
    const context = contextAfter(this.#context, event);
    if (context === this.#context) return;
    this.#context = context;
    this.#listeners.emit('context_update', this.getContextState());
  }

  #failTurn(error: unknown): void {
    this.#thrown.push(error);
    this.#session.stop();
  }
}
