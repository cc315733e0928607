import type { Stats } from 'node:fs';
import { join } from 'node:path';
import type { Blobs } from '../checkpoints/store/blobs.js';
import { LineLog } from '../checkpoints/store/line-log.js';
import type { State } from '../checkpoints/store/state.js';
import { IgnoreRules } from './ignore-rules.js';
import type { Snapshot } from './snapshot.js';
import { type KeptVersion, keep, kept, type Version } from './versions.js';

type Line = { path: string; state: State } | { seen: [path: string, state: State][] };

/** What the copy is compared with: the snapshot, and the files that have moved on since. Paths are the project's. */
export class Base {
  readonly #log: LineLog<Line>;
  #moved = new Map<string, State>();
  #seen = new Map<string, State>();

  constructor(
    place: string,
    readonly snapshot: Snapshot,
    private readonly blobs: Blobs,
  ) {
    this.#log = new LineLog(join(place, 'base.jsonl'));
  }

  /** Takes in what other processes have done. */
  refresh(): this {
    if (!this.#log.stale) return this;
    [this.#moved, this.#seen] = [new Map(), new Map()];
    for (const line of this.#log.read()) this.#take(line);
    return this;
  }

  /** The paths for which the snapshot no longer speaks. No rule ignores them. */
  get movedPaths(): Set<string> {
    return new Set(this.#moved.keys());
  }

  get seenPaths(): string[] {
    return [...this.#seen.keys()];
  }

  holds(path: string): boolean {
    return this.#moved.has(path) || this.snapshot.recordOf(path) !== undefined;
  }

  versionOf(path: string): Version {
    const state = this.#moved.get(path);
    return state === undefined ? this.snapshot.versionOf(path) : kept(state, this.blobs);
  }

  /** What the user last saw of the copy's file. */
  seenVersionOf(path: string): Version {
    const state = this.#seen.get(path);
    return state === undefined ? this.versionOf(path) : kept(state, this.blobs);
  }

  rules(): IgnoreRules {
    return new IgnoreRules(
      (folder) => this.snapshot.index.folders[folder]?.rules,
      (folder) => {
        const version = this.versionOf(join(folder, '.gitignore'));
        return version?.kind === 'file' ? version.bytes.toString() : '';
      },
    );
  }

  move(path: string, version: KeptVersion): void {
    this.#add({ path, state: keep(version, this.blobs) });
  }

  /** After a `git stash` and its `pop`, or in a fork, every file would otherwise be read for each list. */
  noteUnchanged(path: string, stats: Stats): void {
    if (!this.#moved.has(path)) this.snapshot.restamp(path, stats);
  }

  markSeen(versions: Iterable<[path: string, version: KeptVersion]>): void {
    this.#add({ seen: Array.from(versions, ([path, version]) => [path, keep(version, this.blobs)]) });
  }

  #add(line: Line): void {
    this.refresh().#log.append([line], { flush: true });
    this.#take(line);
  }

  #take(line: Line): void {
    if ('seen' in line) this.#seen = new Map(line.seen);
    else {
      this.#moved.set(line.path, line.state);
      this.#seen.delete(line.path);
    }
  }
}
