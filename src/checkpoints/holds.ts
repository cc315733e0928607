// Finds out whether a command moved content from or to a place that snapshots do not hold.
import { join } from 'node:path';
import type { FileWork } from '../permissions/shell/file-work.js';
import type { UncoveredReason } from '../protocol/undo.js';
import { entriesOf, entryAt } from '../workspace/files/real-path.js';
import { isInside } from '../workspace/paths.js';
import { bringsContent } from './store/blobs.js';
import type { Change, Hold, Ledger, Surroundings, Uncovered } from './store/ledger.js';
import { repositoryAround, stateOf } from './store/repository.js';
import { isBytecode } from './store/skipped.js';
import { contentHash, type Move } from './store/state.js';
import { findUncovered } from './uncovered.js';

const MAX_TARGETS = 2000;

/** A path that changed, and that undo cannot restore. */
export interface Gap extends Uncovered {
  path: string;
  /** Content has left it, or come to it. */
  flow?: 'out' | 'in' | undefined;
}

/** What a command was seen to do. */
export interface Findings {
  moves: Map<string, Move>;
  gaps: Gap[];
  /** A file has appeared that is older than the command. */
  movedIn: boolean;
}

/** Differs once the path has been written. Undefined if nothing is seen there. */
export function stampAt(path: string): string | undefined {
  try {
    const stats = entryAt(path);
    return stats && (stats.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : 'other');
  } catch {
    return undefined;
  }
}

/** Comes before the command. */
export function surroundingsOf(work: FileWork, folders: readonly string[]): Surroundings {
  const stamps = [...new Set([...work.mentioned, ...targetsOf(work)])].flatMap((path) => {
    const stamp = stampAt(path);
    return stamp === undefined ? [] : [{ path, stamp }];
  });
  // A known command changes no repository, so a commit meanwhile is the user's.
  const nested = stamps.map(({ path }) => path).filter((path) => stampAt(join(path, '.git')));
  const places = work.known ? [] : [...folders, ...work.directories, ...nested];
  const found = new Map(places.flatMap((place) => repositoryAround(place) ?? []).map((each) => [each.top, each]));
  const repositories = [...found.values()].map((repository) => ({ ...repository, ...stateOf(repository) }));
  return { stamps, repositories, emptiesStash: work.emptiesStash };
}

/** The paths that a command writes by name, and those that it would overwrite in copying a folder over another. */
function targetsOf({ writes }: FileWork): string[] {
  const queue = [...writes];
  for (const write of queue) {
    if (write.kind !== 'copy' || queue.length > MAX_TARGETS || stampAt(write.path) !== 'other') continue;
    for (const { name } of entriesOf(write.from)) {
      queue.push({ kind: 'copy', path: join(write.path, name), from: join(write.from, name) });
    }
  }
  return queue.map(({ path }) => path);
}

/** Adds the gaps that a snapshot cannot see, and says whether the command's work must stay together. */
export async function findHold(
  findings: Findings,
  { stamps, repositories, emptiesStash }: Surroundings,
  work: FileWork,
  folders: readonly string[],
): Promise<Hold | undefined> {
  const { moves, gaps } = findings;
  const seen = new Set([...moves.keys(), ...gaps.map(({ path }) => path)]);
  for (const { path, stamp } of stamps) {
    const now = seen.has(path) ? stamp : stampAt(path);
    const reason = now !== stamp && (await whyUncovered(path, folders));
    if (reason) gaps.push({ path, reason, flow: now === undefined ? 'out' : undefined });
  }
  for (const write of work.writes) {
    const arrived = write.kind === 'move' && moves.get(write.from)?.after === null && !moves.has(write.path);
    const reason = arrived && stampAt(write.path) !== undefined && (await whyUncovered(write.path, folders));
    if (reason) gaps.push({ path: write.path, reason, flow: 'in' });
  }
  let fromStash = emptiesStash;
  for (const was of repositories) {
    const { head, stashes, refs } = stateOf(was);
    fromStash ||= was.stashes.some((id) => !stashes.includes(id));
    const path = join(was.top, '.git');
    const tookContent = head !== was.head || stashes.join() !== was.stashes.join();
    if (seen.has(path) || (!tookContent && refs === was.refs)) continue;
    gaps.push({ path, reason: 'repository', flow: tookContent ? 'in' : undefined });
  }

  const all = [...moves.values()];
  if (all.some(bringsContent)) {
    if (fromStash) return 'fromStash';
    const origins = [...work.reads, ...work.writes.flatMap((write) => ('from' in write ? [write.from] : []))];
    const mayBeOrigin = (path: string): boolean =>
      !work.known || origins.some((origin) => isInside(origin, path) || isInside(path, origin));
    const emptied = gaps.filter(({ path, flow }) => flow === 'out' && !isBytecode(path));
    if (findings.movedIn || emptied.some(({ path }) => mayBeOrigin(path))) return 'movedIn';
  }
  const deletes = all.some(({ after }) => after === null);
  const filled = gaps.some(({ flow, reason }) => flow === 'in' && (deletes || reason === 'repository'));
  return filled ? 'movedOut' : undefined;
}

/** Of a command that moved content in, undo may only bring back deleted files, and not those that merely moved. */
export function heldAmong(changes: Change[], ledger: Ledger): Change[] {
  const whole = changes.filter((change) => ['movedIn', 'fromStash'].includes(ledger.commandOf(change)?.hold ?? ''));
  const arrived = new Set(whole.map(({ after }) => contentHash(after)));
  const isLost = ({ before, after }: Move): boolean =>
    after === null && before?.kind === 'file' && !arrived.has(before.hash);
  return whole.filter((change) => !isLost(change));
}

async function whyUncovered(path: string, folders: readonly string[]): Promise<UncoveredReason | undefined> {
  const root = folders.find((folder) => isInside(folder, path));
  if (!root) return 'outside';
  return (await findUncovered(root, path)) ? 'generated' : undefined;
}
