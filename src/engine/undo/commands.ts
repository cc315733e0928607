// A command's changes are the difference of snapshots just before and after it, less what others wrote meanwhile.
// The last command's second snapshot cannot serve as the first: undo would take back what anyone saved in between.
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { messageOf } from '../../protocol/failure.js';
import type { Change, Ledger } from '../../store/checkpoints/ledger.js';
import { LIMITS } from '../../store/checkpoints/limits.js';
import { Mirror, type MirrorMark } from '../../store/checkpoints/mirror.js';
import { isBelowAny, type OtherWrite, otherChatsWrites, withoutOthers } from '../../store/checkpoints/other-writers.js';
import { isVersionControl } from '../../store/checkpoints/skipped.js';
import { type Move, type State, same } from '../../store/checkpoints/state.js';
import type { Sighting } from '../../store/checkpoints/walk.js';
import { Pacer } from '../../store/pacer.js';
import { entryAt, realPathOf } from '../../workspace/files/real-path.js';
import { isInside } from '../../workspace/paths.js';
import type { CheckpointHost } from './host.js';

const BEAT_MS = 500;
/** After a crash, changes up to this long after the last sign of life count as the command's. */
const CRASH_GRACE_MS = 2000;

/** The clock that dates files lags a little. */
const CLOCK_LAG_MS = 50;

interface Period {
  since: number;
  until: number;
}

export class CommandWatch {
  readonly #mirrors = new Map<string, Mirror>();
  readonly #givenUp = new Set<string>();
  #open: Mirror[] = [];
  #beat: NodeJS.Timeout | undefined;
  /** Set while a command is watched. */
  #userWrites: OtherWrite[] | undefined;

  constructor(
    private readonly host: CheckpointHost,
    private readonly ledger: Ledger,
    private readonly tell: (text: string) => void,
  ) {}

  async begin(turn: number, signal: AbortSignal): Promise<void> {
    const { folders } = this.host.workspace;
    const since = Date.now();
    this.#userWrites = [];
    for (const root of new Set(folders)) {
      if (this.#givenUp.has(root)) continue;
      const mirror = this.#mirrorOf(root);
      try {
        if (root === dirname(root) || isInside(root, realPathOf(homedir())))
          throw new Error('it holds the home folder');
        mirror.open();
        await mirror.update(signal);
        this.#open.push(mirror);
      } catch (error) {
        mirror.close();
        if (signal.aborted) break;
        this.#givenUp.add(root);
        this.tell(`Undo covers edits in ${root}, but not what commands change there: ${messageOf(error)}.`);
      }
    }
    this.ledger.add([{ type: 'running', turn, since, marks: this.#open.map(({ mark }) => mark) }]);
    this.ledger.beat();
    this.#beat = setInterval(() => this.#attempt(() => this.ledger.beat()), BEAT_MS).unref();
  }

  /** Records the changes since `begin`. What was changed after `until` is left out. */
  async end(turn: number, since: number, until = Number.POSITIVE_INFINITY): Promise<void> {
    const { ledger } = this;
    const found = new Map<string, Move>();
    const uncovered: string[] = [];
    for (const mirror of this.#open) {
      await this.#compare(mirror, { since, until }, found, uncovered).catch(() => uncovered.push(mirror.root));
    }
    const writes = this.#userWrites ?? [];
    const usersPaths = new Set(writes.map(({ path }) => path));
    const others = found.size > 0 ? [...writes, ...otherChatsWrites(this.host.home, ledger.folder, since)] : [];
    const moves = [...found.values()].filter(({ path }) => !isBelowAny(usersPaths, path));
    const changes = withoutOthers(moves, others, ledger.blobs).map(
      (move): Change => ({ type: 'change', id: randomUUID(), turn, by: 'command', ...move }),
    );
    const gaps = uncovered.length > 0 ? [{ type: 'uncovered' as const, turn, paths: uncovered }] : [];
    ledger.add([...changes, ...gaps, { type: 'settled' }]);
  }

  /** Lets go of all that `begin` took. */
  release(): void {
    clearInterval(this.#beat);
    this.#userWrites = undefined;
    for (const mirror of this.#open.splice(0)) this.#attempt(() => mirror.close());
  }

  /** Ends the watch of a command whose process died. */
  async recover(turn: number, marks: MirrorMark[], since: number): Promise<void> {
    const lastAlive = entryAt(this.ledger.folder)?.mtimeMs ?? 0;
    try {
      for (const mark of marks) {
        const mirror = this.#mirrorOf(mark.root);
        this.#open.push(mirror);
        if (mirror.reopen(mark)) continue;
        this.#open.pop()?.close();
        this.ledger.add([{ type: 'uncovered', turn, paths: [mark.root] }]);
      }
      await this.end(turn, since, lastAlive + CRASH_GRACE_MS);
    } finally {
      this.release();
    }
  }

  noteUserChange(path: string, moment: 'before' | 'after'): void {
    if (!this.#userWrites || !this.host.workspace.folders.some((root) => isInside(root, path))) return;
    const { blobs } = this.ledger;
    const write: OtherWrite = { path, time: Date.now(), blobs };
    this.#userWrites.push(write);
    write[moment] = blobs.capture(path);
  }

  #mirrorOf(root: string): Mirror {
    const mirror = this.#mirrors.get(root) ?? new Mirror(root, { home: realPathOf(this.host.home), limits: LIMITS });
    this.#mirrors.set(root, mirror);
    return mirror;
  }

  async #compare(
    mirror: Mirror,
    { since, until }: Period,
    found: Map<string, Move>,
    uncovered: string[],
  ): Promise<void> {
    const pacer = new Pacer();
    const differences = await mirror.update();
    const keptInodes = new Set(differences.map(({ was }) => was?.offset !== undefined && was.inode));
    for (const { node, was, unveiled } of differences) {
      const { path, seen } = node;
      if (unveiled || (seen && seen.ctime > until) || (was && seen && looksUnchanged(was, seen))) continue;
      if (pacer.due) await pacer.pause();
      const [before, after] = [this.#stateOf(mirror, was), this.#stateOf(mirror, seen)];
      // Deleting what was moved here from a place that undo does not cover would destroy its only copy.
      const movedIn = !was && seen?.kind === 'file' && !keptInodes.has(seen.inode) && isOlderThan(path, since);
      if (before === undefined || after === undefined || movedIn) {
        // Even `git status` writes there.
        if (!(was && seen && isVersionControl(path))) uncovered.push(path);
      } else if (!same(before, after)) found.set(path, { path, before, after });
    }
  }

  /** Undefined for what the snapshot does not hold. */
  #stateOf(mirror: Mirror, seen: Sighting | undefined): State | undefined {
    if (!seen) return null;
    const { kind, mode, inode, target = '' } = seen;
    if (kind === 'folder') return { kind, mode };
    if (kind === 'link') return { kind, target };
    const { blobs } = this.ledger;
    if (seen.offset === undefined || blobs.bytes > 2 * LIMITS.chatBytes) return undefined;
    return { kind: 'file', hash: blobs.put(mirror.bytesOf(seen)), mode, inode };
  }

  /** For housekeeping whose failure costs nothing but itself. */
  #attempt(work: () => void): void {
    try {
      work();
    } catch {}
  }
}

function isOlderThan(path: string, time: number): boolean {
  const born = entryAt(path)?.birthtimeMs ?? 0;
  return born > 0 && born < time - CLOCK_LAG_MS;
}

function looksUnchanged(was: Sighting, seen: Sighting): boolean {
  if (was.kind !== seen.kind || was.mode !== seen.mode || was.size !== seen.size || was.target !== seen.target)
    return false;
  if (was.offset !== undefined && seen.offset !== undefined) return was.offset === seen.offset;
  return was.ctime === seen.ctime && was.mtime === seen.mtime;
}
