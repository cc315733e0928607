// A command's changes are the difference of snapshots just before and after it, less what others wrote meanwhile.
// The last command's second snapshot cannot serve as the first: undo would take back what anyone saved in between.
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { type FileWork, UNKNOWN_WORK } from '../permissions/shell/file-work.js';
import { messageOf } from '../protocol/failure.js';
import { Pacer } from '../store/pacer.js';
import { entryAt, realPathOf } from '../workspace/files/real-path.js';
import { isInside } from '../workspace/paths.js';
import { accountedFor, sourcesOf } from './certainty.js';
import { type Findings, findHold, type Gap, stampAt, surroundingsOf } from './holds.js';
import type { CheckpointHost } from './host.js';
import type { Change, Command, Ledger, Running, Source } from './store/ledger.js';
import { LIMITS } from './store/limits.js';
import { Mirror } from './store/mirror.js';
import { isBelowAny, type OtherWrite, otherChatsWrites, withoutOthers } from './store/other-writers.js';
import { isVersionControl } from './store/skipped.js';
import { type State, same } from './store/state.js';
import { isUnreadable, type PathStats } from './store/walk.js';

const BEAT_MS = 500;
/** After a crash, changes up to this long after the last sign of life are listed with the command. */
const CRASH_GRACE_MS = 2000;
/** File programs are quick. One that took longer left time for someone to save the very file that it names. */
const QUICK_MS = 10_000;
/** The clock that dates files lags a little. */
const CLOCK_LAG_MS = 50;

interface Period {
  since: number;
  until: number;
}

/** What is known of a command that this process started. */
interface Start {
  work: FileWork;
  /** Undefined if they cannot all be told. */
  sources: Source[] | undefined;
  at: number;
  /** Paths that someone else changed between a snapshot and the command. */
  disturbed: Set<string>;
}

export class CommandWatch {
  readonly #mirrors = new Map<string, Mirror>();
  readonly #givenUp = new Set<string>();
  #open: Mirror[] = [];
  #beat: NodeJS.Timeout | undefined;
  /** Set while a command is watched. */
  #userWrites: OtherWrite[] | undefined;
  #start: Start | undefined;

  constructor(
    private readonly host: CheckpointHost,
    private readonly ledger: Ledger,
    private readonly tell: (text: string) => void,
  ) {}

  async begin(turn: number, work: FileWork, signal: AbortSignal): Promise<void> {
    const { folders } = this.host.workspace;
    const since = Date.now();
    this.#userWrites = [];
    const named = new Map(work.writes.map(({ path }) => [path, stampAt(path)]));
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
    const sources = work.known ? sourcesOf(work) : undefined;
    const marks = this.#open.map(({ mark }) => mark);
    this.ledger.add([{ type: 'running', turn, since, marks, surroundings: surroundingsOf(work, folders) }]);
    const disturbed = new Set([...named].filter(([path, stamp]) => stampAt(path) !== stamp).map(([path]) => path));
    this.#start = { work, sources, at: Date.now(), disturbed };
    this.ledger.beat();
    this.#beat = setInterval(() => this.#attempt(() => this.ledger.beat()), BEAT_MS).unref();
  }

  /** Records the changes since `begin`. What was changed after `until` is left out. */
  async end(running: Running, finished: boolean, until = Number.POSITIVE_INFINITY): Promise<void> {
    const { ledger } = this;
    const { turn, since, surroundings = surroundingsOf(UNKNOWN_WORK, []) } = running;
    const { folders, draft } = this.host.workspace;
    const endedAt = Date.now();
    const findings: Findings = { moves: new Map(), gaps: [], movedIn: false };
    const unwatched = new Set(folders);
    for (const mirror of this.#open) {
      await this.#compare(mirror, { since, until }, findings).then(
        () => unwatched.delete(mirror.root),
        () => undefined,
      );
    }
    for (const path of unwatched) findings.gaps.push({ path, reason: 'unwatched' });
    const { work = UNKNOWN_WORK, sources, at = 0, disturbed } = this.#start ?? {};
    const hold = await findHold(findings, surroundings, work, folders);

    const writes = this.#userWrites ?? [];
    const usersPaths = new Set(writes.map(({ path }) => path));
    const found = [...findings.moves.values()].filter(({ path }) => !isBelowAny(usersPaths, path));
    const others = found.length > 0 ? [...writes, ...otherChatsWrites(this.host.home, ledger.folder, since)] : [];
    const moves = withoutOthers(found, others, ledger.blobs);
    const accounted = accountedFor(moves, sources && finished && endedAt - at < QUICK_MS ? work.writes : []);
    const isUndisturbed = (path: string): boolean =>
      !disturbed?.has(path) && (entryAt(path)?.ctimeMs ?? 0) < endedAt + CLOCK_LAG_MS;
    const command: Command = {
      type: 'command',
      id: randomUUID(),
      sources: sources ?? [],
      hold,
    };
    const changes = moves.map((move): Change => {
      // Nobody else works in a draft's copy.
      const certain = draft !== undefined || (accounted.has(move) && isUndisturbed(move.path));
      return { type: 'change', id: randomUUID(), turn, by: 'command', command: command.id, certain, ...move };
    });
    const gaps = findings.gaps.map(({ path, reason, before }) => ({
      type: 'uncovered' as const,
      turn,
      paths: [path],
      reason,
      before,
    }));
    ledger.add([...(changes.length > 0 ? [command] : []), ...changes, ...gaps, { type: 'settled' }]);
  }

  /** Lets go of all that `begin` took. */
  release(): void {
    clearInterval(this.#beat);
    this.#userWrites = this.#start = undefined;
    for (const mirror of this.#open.splice(0)) this.#attempt(() => mirror.close());
  }

  /** Ends the watch of a command whose process died. */
  async recover(running: Running): Promise<void> {
    const lastAlive = entryAt(this.ledger.folder)?.mtimeMs ?? 0;
    try {
      for (const mark of running.marks) {
        const mirror = this.#mirrorOf(mark.root);
        this.#open.push(mirror);
        if (!mirror.reopen(mark)) this.#open.pop()?.close();
      }
      await this.end(running, false, lastAlive + CRASH_GRACE_MS);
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

  async #compare(mirror: Mirror, { since, until }: Period, findings: Findings): Promise<void> {
    const pacer = new Pacer();
    const differences = await mirror.update();
    const keptInodes = new Set(differences.map(({ was }) => was?.offset !== undefined && was.inode));
    for (const { node, was, visibilityChanged } of differences) {
      const { path, seen } = node;
      if (pacer.due) await pacer.pause();
      if (
        visibilityChanged
          ? !hasChangedUnseen(path, was)
          : seen && (seen.ctime > until || (was && looksUnchanged(was, seen)))
      )
        continue;
      const [before, after] = [
        this.#stateOf(mirror, was),
        visibilityChanged ? this.#capture(path) : this.#stateOf(mirror, seen),
      ];
      if (before === undefined || after === undefined) {
        // Even `git status` writes there.
        if (!(was && seen && isVersionControl(path))) findings.gaps.push({ ...gapAt(path, was, seen), before });
      } else if (!same(before, after)) {
        findings.moves.set(path, { path, before, after });
        findings.movedIn ||= seen?.kind === 'file' && !keptInodes.has(seen.inode) && isOnlyNameSince(path, since);
      }
    }
  }

  /** Undefined for what the snapshot does not hold. */
  #stateOf(mirror: Mirror, seen: PathStats | undefined): State | undefined {
    if (!seen) return null;
    const { kind, mode, inode, target = '' } = seen;
    if (kind === 'folder') return { kind, mode };
    if (kind === 'link') return { kind, target };
    const { blobs } = this.ledger;
    if (seen.offset === undefined || blobs.bytes > 2 * LIMITS.chatBytes) return undefined;
    return { kind: 'file', hash: blobs.put(mirror.bytesOf(seen)), mode, inode };
  }

  #capture(path: string): State | undefined {
    try {
      return this.ledger.blobs.capture(path);
    } catch {
      return undefined;
    }
  }

  /** For housekeeping whose failure costs nothing but itself. */
  #attempt(work: () => void): void {
    try {
      work();
    } catch {}
  }
}

function gapAt(path: string, was: PathStats | undefined, seen: PathStats | undefined): Gap {
  const holdsWork = [was, seen].some((each) => each && (each.kind === 'file' || isUnreadable(each)));
  const ofRepository = was && !seen ? 'lostRepository' : 'repository';
  const reason = isVersionControl(path) ? ofRepository : holdsWork ? 'noCopy' : 'generated';
  const emptied = was && was.offset === undefined && (!seen || (was.kind === 'file' && seen.size < was.size));
  const filled = seen && reason !== 'generated' && seen.size >= (was?.size ?? 0);
  return { path, reason, flow: emptied ? 'out' : filled ? 'in' : undefined };
}

/** Of a file whose folder the command itself made a skipped one, as by a new line in `.gitignore`. */
function hasChangedUnseen(path: string, was: PathStats | undefined): boolean {
  try {
    return was?.kind === 'file' && entryAt(path)?.ctimeMs !== was.ctime;
  } catch {
    return false;
  }
}

/** The file was made before `time`, and has no other name. */
function isOnlyNameSince(path: string, time: number): boolean {
  const { birthtimeMs = 0, nlink } = entryAt(path) ?? {};
  return nlink === 1 && birthtimeMs > 0 && birthtimeMs < time - CLOCK_LAG_MS;
}

function looksUnchanged(was: PathStats, seen: PathStats): boolean {
  if (was.kind !== seen.kind || was.mode !== seen.mode || was.size !== seen.size || was.target !== seen.target)
    return false;
  if (was.offset !== undefined && seen.offset !== undefined) return was.offset === seen.offset;
  return was.ctime === seen.ctime && was.mtime === seen.mtime;
}
