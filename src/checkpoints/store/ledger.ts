import { mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { UncoveredReason } from '../../protocol/undo.js';
import { unlessUnflushable } from '../../workspace/files/flush.js';
import { Blobs } from './blobs.js';
import { LineLog } from './line-log.js';
import type { MirrorMark } from './mirror.js';
import type { Repository, RepositoryState } from './repository.js';
import { contentHash, type Move, type State } from './state.js';
import { KEEP_FILE } from './storage.js';

/** Something that the agent did to a path. */
export interface Change extends Move {
  type: 'change';
  id: string;
  turn: number;
  by: 'edit' | 'command';
  /** The id of its command. Version 0.1.0 recorded neither this nor the next. */
  command?: string;
  /** The command's words account for it. Otherwise it is only known to have happened while that ran. */
  certain?: boolean;
}

/** A file that a command read, as it was then. */
export interface Source {
  path: string;
  fingerprint: string;
}

/** A command moved content from or to where undo cannot follow, so that its work stays together. */
export type Hold = 'movedIn' | 'fromStash' | 'movedOut';

/** What holds for all the changes of one command. */
export interface Command {
  type: 'command';
  id: string;
  sources: Source[];
  hold?: Hold | undefined;
}

/** What lies beyond the snapshots, as it was before a command. */
export interface Surroundings {
  stamps: { path: string; stamp: string }[];
  repositories: (Repository & RepositoryState)[];
  emptiesStash: boolean;
}

/** Why a change is beyond undo, and what its path held before if that was kept. */
export interface Uncovered {
  reason: UncoveredReason;
  before?: State | undefined;
}

export interface Running {
  type: 'running';
  turn: number;
  since: number;
  marks: MirrorMark[];
  surroundings?: Surroundings;
}

/** What an undo did to a path, or a redo. `takesBack` names changes for the one, and undos for the other. */
export interface Reversal extends Move {
  type: 'undo' | 'redo';
  id: string;
  /** Shared by all that one undo did. */
  batch: string;
  takesBack: string[];
}

export type Step = Change | Reversal;

/** Written first, so that what a crash cuts off can be worked out afterwards. */
type Pending = { type: 'writing'; steps: Step[] } | Running;

export type LedgerLine =
  | Step
  | Command
  | Pending
  | { type: 'settled' }
  | { type: 'conflict'; ids: string[] }
  | ({ type: 'uncovered'; turn: number; paths: string[] } & Partial<Uncovered>)
  /** Ends an undo or a redo. `turns` are those that an undo took as a whole. */
  | { type: 'told'; turns: number[]; all: boolean }
  | { type: 'keep'; batch: string }
  | { type: 'announced' }
  | { type: 'dropped'; turn: number };

export type TimedLine = LedgerLine & { time: number };

export const LEDGER_FILE = 'ledger.jsonl';

/** One chat's record of changes and of their undoing. Whoever holds the chat's journal may add to it. */
export class Ledger {
  readonly blobs: Blobs;
  /** Both in the order in which they happened. An undo that was redone is gone. */
  readonly changes = new Map<string, Change>();
  readonly undos = new Map<string, Reversal>();
  /** Steps that were left when taking them back was last tried. */
  readonly left = new Set<string>();
  readonly uncovered = new Map<number, Map<string, Uncovered>>();
  /** Turns with uncovered changes that no undo has named yet. */
  readonly untold = new Set<number>();
  /** Turns with news that the journal does not have yet. */
  readonly unannounced = new Set<number>();
  pending: Pending | undefined;
  /** The turn of an undo without `all`, until anything else happens. */
  unfinished: number | undefined;
  readonly #commands = new Map<string, Command>();
  /** Undos that may have removed the only copy of something. */
  readonly #keptBatches = new Set<string>();
  readonly #flushed = new Set<string>();
  readonly #byTurn = new Map<number, Map<string, Change>>();
  readonly #log: LineLog<TimedLine>;

  constructor(
    readonly folder: string,
    private readonly onAdd?: (line: LedgerLine) => void,
  ) {
    this.blobs = new Blobs(join(folder, 'blobs'));
    this.#log = new LineLog(join(folder, LEDGER_FILE));
  }

  /** The changes that are not undone. */
  get standing(): Change[] {
    const undone = new Set([...this.undos.values()].flatMap(({ takesBack }) => takesBack));
    return [...this.changes.values()].filter(({ id }) => !undone.has(id));
  }

  /** The turns that have changes, oldest first. */
  get turns(): number[] {
    return [...this.#byTurn.keys()];
  }

  /** With those that changed only what undo does not cover. */
  get touchedTurns(): number[] {
    return [...new Set([...this.turns, ...this.uncovered.keys()])].sort((a, b) => a - b);
  }

  /** The command that made a change, or the change that an undo took back. */
  commandOf(step: Step): Command | undefined {
    const change = step.type === 'change' ? step : this.changes.get(step.takesBack.at(-1) ?? '');
    return this.#commands.get(change?.command ?? '');
  }

  changesOf(turn: number): Change[] {
    return [...(this.#byTurn.get(turn)?.values() ?? [])];
  }

  catchUp(): void {
    if (!this.#log.stale) return;
    const { changes, undos, left, uncovered, untold, unannounced } = this;
    for (const part of [changes, undos, left, uncovered, untold, unannounced]) part.clear();
    for (const part of [this.#byTurn, this.#commands, this.#keptBatches, this.#flushed]) part.clear();
    this.pending = this.unfinished = undefined;
    for (const line of this.#log.read()) this.#fold(line);
  }

  add(lines: readonly LedgerLine[]): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const time = Date.now();
    this.#log.append(lines.map((line) => ({ ...line, time })));
    for (const line of lines) {
      this.#fold(line);
      this.onAdd?.(line);
    }
    const keptNothing = (): boolean => this.#keptBatches.size > 0 && this.#keptTurns().size === 0;
    if (lines.some(({ type }) => type === 'told') && keptNothing())
      rmSync(join(this.folder, KEEP_FILE), { force: true });
  }

  /** Puts the ledger and these contents on the disk itself. They go at once, so that the wait is about that for one. */
  async flush(states: State[]): Promise<void> {
    const { blobs, folder } = this;
    const contents = states.flatMap((state) => contentHash(state) ?? []).map((hash) => blobs.pathOf(hash));
    const fresh = [...new Set([...contents, folder, dirname(folder)])].filter((path) => !this.#flushed.has(path));
    const paths = [this.#log.path, ...fresh, ...(fresh.some((path) => contents.includes(path)) ? [blobs.folder] : [])];
    // Windows flushes only what is open for writing, and no folder can be.
    const flagsFor = (path: string): string => (path === this.#log.path || contents.includes(path) ? 'r+' : 'r');
    await Promise.all(paths.map((path) => flushAt(path, flagsFor(path)).catch(unlessUnflushable)));
    for (const path of fresh) this.#flushed.add(path);
  }

  /** Keeps what an undo removes from being trimmed or pruned, until it is redone. */
  keep(batch: string): void {
    this.add([{ type: 'keep', batch }]);
    writeFileSync(join(this.folder, KEEP_FILE), '', { mode: 0o600 });
  }

  /** Leaves the time, as the folder's, at which this process was last known to live. */
  beat(): void {
    utimesSync(this.folder, new Date(), new Date());
  }

  /** Drops the oldest turns, but never the latest, until the contents fit in `maxBytes`. Says if any went. */
  trim(maxBytes: number): boolean {
    let dropped = false;
    for (const turn of this.turns.slice(0, -1)) {
      if (this.blobs.bytes <= maxBytes) break;
      if (this.#keptTurns().has(turn)) continue;
      this.add([{ type: 'dropped', turn }]);
      const steps = [...this.changes.values(), ...this.undos.values()];
      const gaps = [...this.uncovered.values()].flatMap((paths) => [...paths.values()]);
      this.blobs.keepOnly([
        ...steps.flatMap(({ before, after }) => [before, after]),
        ...gaps.map(({ before = null }) => before),
      ]);
      this.#flushed.clear();
      dropped = true;
    }
    return dropped;
  }

  #keptTurns(): Set<number | undefined> {
    const undos = [...this.undos.values()].filter(({ batch }) => this.#keptBatches.has(batch));
    return new Set(undos.flatMap(({ takesBack }) => takesBack.map((id) => this.changes.get(id)?.turn)));
  }

  #fold(line: LedgerLine): void {
    switch (line.type) {
      case 'command':
        this.#commands.set(line.id, line);
        break;
      case 'keep':
        this.#keptBatches.add(line.batch);
        break;
      case 'told':
        for (const turn of line.turns) this.untold.delete(turn);
        this.unfinished = line.all || line.turns.length > 1 ? undefined : line.turns[0];
        break;
      case 'change':
        this.unfinished = undefined;
        this.changes.set(line.id, line);
        this.#byTurn.set(line.turn, (this.#byTurn.get(line.turn) ?? new Map()).set(line.id, line));
        this.unannounced.add(line.turn);
        break;
      case 'undo':
        this.undos.set(line.id, line);
        for (const id of line.takesBack) this.left.delete(id);
        break;
      case 'redo':
        for (const id of line.takesBack) this.undos.delete(id);
        break;
      case 'writing':
      case 'running':
        this.pending = line;
        break;
      case 'settled':
        this.pending = undefined;
        break;
      case 'conflict':
        for (const id of line.ids) this.left.add(id);
        break;
      case 'uncovered': {
        const paths = this.uncovered.get(line.turn) ?? new Map();
        for (const path of line.paths) {
          paths.set(path, { reason: line.reason ?? 'noCopy', before: paths.get(path)?.before ?? line.before });
        }
        this.uncovered.set(line.turn, paths);
        this.untold.add(line.turn);
        this.unannounced.add(line.turn);
        this.unfinished = undefined;
        break;
      }
      case 'announced':
        this.unannounced.clear();
        break;
      case 'dropped':
        for (const { id } of this.changesOf(line.turn)) this.changes.delete(id);
        this.#byTurn.delete(line.turn);
        this.uncovered.delete(line.turn);
        for (const { id, takesBack } of this.undos.values()) {
          if (!takesBack.some((change) => this.changes.has(change))) this.undos.delete(id);
        }
    }
  }
}

async function flushAt(path: string, flags: string): Promise<void> {
  const file = await open(path, flags);
  await file.sync().finally(() => file.close());
}
