import { ModelError } from '../models/model-error.js';
import type { Permissions } from '../permissions/permissions.js';
import type { Prompt, TurnEndEntry, TurnOutcome } from '../protocol/entries.js';
import { messageOf } from '../protocol/failure.js';
import { OneAtATime } from '../protocol/one-at-a-time.js';
import type { ChatChange, UndoOptions, UndoPreview, UndoResult, UndoScope } from '../protocol/undo.js';
import { aroundRuns } from './around-runs.js';
import { Halt } from './halt.js';
import { MainAgent } from './main-agent.js';
import type { SessionOptions } from './session-options.js';
import { Tally } from './tally.js';
import type { Checkpoints } from './undo/checkpoints.js';
import { WriteMarker } from './write-marker.js';

type TurnWork = (halt: Halt, tally: Tally) => Promise<TurnOutcome>;

/** One conversation, whatever hosts it. Turns run one at a time, in the order in which they were asked for. */
export class Session {
  readonly #agent: MainAgent;
  readonly #halts = new Set<Halt>();
  readonly #marker: WriteMarker;
  /** Every job that needs the journal waits here. */
  readonly #jobs = new OneAtATime();
  #checkpoints: Promise<Checkpoints> | undefined;
  #closed = false;

  constructor(private readonly options: SessionOptions) {
    this.#marker = new WriteMarker(options.journal);
    this.#agent = new MainAgent({ ...options, tools: (signal) => this.#tools(signal) });
  }

  get id(): string {
    return this.options.journal.sessionId;
  }

  get permissions(): Permissions {
    return this.options.permissions;
  }

  /** The tools offered in the latest turn, known from its first `round_start`. */
  get toolNames(): string[] {
    return this.#agent.toolNames;
  }

  /** Runs a turn. Without a prompt, it takes up the last one again. It never rejects: a failure is an outcome. */
  send(prompt?: Prompt): Promise<TurnEndEntry> {
    return this.#turn((halt, tally) => this.#agent.runTurn(prompt, halt, tally));
  }

  /** Runs a turn in place of an earlier one and all after it. Those stay in the journal, as another branch. */
  resend(turn: number, prompt: Prompt): Promise<TurnEndEntry> {
    return this.#turn((halt, tally) => {
      this.options.journal.goBackBefore(turn);
      return this.#agent.runTurn(prompt, halt, tally);
    });
  }

  /** Summarises the conversation so far. It runs as a turn does. */
  compact(instructions?: string): Promise<TurnEndEntry> {
    return this.#turn((halt, tally) => this.#agent.compact(instructions, halt, tally));
  }

  /** Takes back the agent's changes, by default those of the latest turn that stands. It waits for a running turn. */
  undo(scope?: UndoScope, { all = false }: UndoOptions = {}): Promise<UndoResult> {
    return this.#withCheckpoints((checkpoints) => checkpoints.reverse({ direction: 'undo', scope, all }));
  }

  /** Takes back the latest undo, or the undoing of `scope`. */
  redo(scope?: UndoScope): Promise<UndoResult> {
    return this.#withCheckpoints((checkpoints) => checkpoints.reverse({ direction: 'redo', scope, all: false }));
  }

  /** What `undo` or `redo` would do now. */
  preview(direction: 'undo' | 'redo', scope?: UndoScope): Promise<UndoPreview> {
    return this.#withCheckpoints((checkpoints) => checkpoints.preview({ direction, scope }));
  }

  /** The files in which changes of this chat stand. It answers during a turn too. */
  async changes(): Promise<ChatChange[]> {
    return (await this.#loadCheckpoints()).changes();
  }

  /** Keeps what the user does to a real path, a file or a folder, from being counted as a running command's work. */
  noteUserChange(path: string, moment: 'before' | 'after'): void {
    this.#checkpoints?.then((checkpoints) => checkpoints.noteUserChange(path, moment)).catch(() => undefined);
  }

  /** Lets the running tool finish and starts no other. Waiting prompts still get their turn. */
  interrupt(): void {
    const [current] = this.#halts;
    current?.interrupt();
  }

  /** Ends the running turn, its tool and the waiting prompts at once. */
  stop(): void {
    for (const halt of this.#halts) halt.stop();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.stop();
    await this.#jobs.idle;
    await this.options.workspace.shell.close();
  }

  #withCheckpoints<Result>(job: (checkpoints: Checkpoints) => Promise<Result>): Promise<Result> {
    return this.#jobs.run(async () => {
      const checkpoints = await this.#loadCheckpoints();
      try {
        await this.#acquire();
        return await job(checkpoints);
      } finally {
        this.#release();
      }
    });
  }

  async #loadCheckpoints(): Promise<Checkpoints> {
    const { checkpoints, journal, workspace } = this.options;
    if (!checkpoints) throw new Error('Undo needs the `checkpoints` option, which is off in this session.');
    const host = {
      ...checkpoints,
      journal,
      workspace,
      marker: this.#marker,
      record: this.#agent.record.bind(this.#agent),
    };
    this.#checkpoints ??= import('./undo/checkpoints.js').then(({ Checkpoints }) => new Checkpoints(host));
    return this.#checkpoints;
  }

  /** Takes the journal, and finishes what a crash of its last holder left. */
  async #acquire(): Promise<void> {
    this.options.journal.acquire();
    this.#marker.recover();
    if (this.options.checkpoints) await (await this.#loadCheckpoints()).recover();
  }

  #release(): void {
    this.#marker.clear();
    this.options.journal.release();
  }

  async #tools(signal: AbortSignal): ReturnType<SessionOptions['tools']> {
    const checkpoints = await this.#checkpoints;
    return aroundRuns(await this.options.tools(signal), (tool, call, context) => {
      for (const { path } of context.writes) this.#marker.note(path);
      if (checkpoints && tool.kind !== 'read') this.options.journal.flushTurn();
      return checkpoints ? checkpoints.run(tool, call, context) : call.run(context);
    });
  }

  #turn(work: TurnWork): Promise<TurnEndEntry> {
    const halt = new Halt();
    this.#halts.add(halt);
    return this.#jobs.run(() => this.#runTurn(work, halt));
  }

  async #runTurn(work: TurnWork, halt: Halt): Promise<TurnEndEntry> {
    const { journal, onEvent } = this.options;
    const tally = new Tally();
    onEvent({ type: 'turn_start' });
    let end = tally.end(await this.#outcomeOf(work, halt, tally));
    try {
      if (journal.writable) journal.append(end);
    } catch (error) {
      end = tally.end(this.#failure(error));
    }
    this.#release();
    this.#halts.delete(halt);
    onEvent(end);
    return end;
  }

  async #outcomeOf(work: TurnWork, halt: Halt, tally: Tally): Promise<TurnOutcome> {
    if (this.#closed) return { outcome: 'interrupted' };
    try {
      await this.#acquire();
      const checkpoints = await this.#checkpoints;
      return await work(halt, tally).finally(() => checkpoints?.endTurn());
    } catch (error) {
      if (error === halt.interrupted.reason) return { outcome: 'interrupted' };
      // No question or tool may outlive its turn.
      halt.stop();
      return this.#failure(error);
    }
  }

  #failure(error: unknown): TurnOutcome {
    const kind = error instanceof ModelError ? error.kind : 'other';
    return { outcome: 'failed', failure: { kind, message: this.#agent.secrets.mask(messageOf(error)) } };
  }
}
