import { mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Blobs } from './blobs.js';
import { LineLog } from './line-log.js';
import type { MirrorMark } from './mirror.js';
import type { Move } from './state.js';

/** Something that the agent did to a path. */
export interface Change extends Move {
  type: 'change';
  id: string;
  turn: number;
  by: 'edit' | 'command';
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
type Pending =
  { type: 'writing'; steps: Step[] } | { type: 'running'; turn: number; since: number; marks: MirrorMark[] };

type LedgerLine =
  | Step
  | Pending
  | { type: 'settled' }
  | { type: 'conflict'; ids: string[] }
  | { type: 'uncovered'; turn: number; paths: string[] }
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
  /** Steps that could not be taken back when that was last tried. */
  readonly conflicted = new Set<string>();
  readonly uncovered = new Map<number, string[]>();
  /** Turns with news that the journal does not have yet. */
  readonly unannounced = new Set<number>();
  pending: Pending | undefined;
  readonly #byTurn = new Map<number, Map<string, Change>>();
  readonly #log: LineLog<TimedLine>;

  constructor(readonly folder: string) {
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

  changesOf(turn: number): Change[] {
    return [...(this.#byTurn.get(turn)?.values() ?? [])];
  }

  catchUp(): void {
    if (!this.#log.stale) return;
    for (const part of [this.changes, this.undos, this.conflicted, this.uncovered, this.unannounced, this.#byTurn])
      part.clear();
    this.pending = undefined;
    for (const line of this.#log.read()) this.#fold(line);
  }

  add(lines: readonly LedgerLine[]): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const time = Date.now();
    this.#log.append(lines.map((line) => ({ ...line, time })));
    for (const line of lines) this.#fold(line);
  }

  /** Leaves the time, as the folder's, at which this process was last known to live. */
  beat(): void {
    utimesSync(this.folder, new Date(), new Date());
  }

  /** Drops the oldest turns, but never the latest, until the contents fit in `maxBytes`. Says if any went. */
  trim(maxBytes: number): boolean {
    let dropped = false;
    for (const turn of this.#byTurn.keys()) {
      if (this.blobs.bytes <= maxBytes || this.#byTurn.size === 1) break;
      this.add([{ type: 'dropped', turn }]);
      const steps = [...this.changes.values(), ...this.undos.values()];
      this.blobs.keepOnly(steps.flatMap(({ before, after }) => [before, after]));
      dropped = true;
    }
    return dropped;
  }

  #fold(line: LedgerLine): void {
    switch (line.type) {
      case 'change':
        this.changes.set(line.id, line);
        this.#byTurn.set(line.turn, (this.#byTurn.get(line.turn) ?? new Map()).set(line.id, line));
        this.unannounced.add(line.turn);
        break;
      case 'undo':
        this.undos.set(line.id, line);
        for (const id of line.takesBack) this.conflicted.delete(id);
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
        for (const id of line.ids) this.conflicted.add(id);
        break;
      case 'uncovered':
        this.uncovered.set(line.turn, [...new Set([...(this.uncovered.get(line.turn) ?? []), ...line.paths])]);
        this.unannounced.add(line.turn);
        break;
      case 'announced':
        this.unannounced.clear();
        break;
      case 'dropped':
        for (const { id } of this.changesOf(line.turn)) this.changes.delete(id);
        this.#byTurn.delete(line.turn);
        for (const { id, takesBack } of this.undos.values()) {
          if (!takesBack.some((change) => this.changes.has(change))) this.undos.delete(id);
        }
    }
  }
}
