// Works out what taking some steps back would do to the files as they are now, without touching them.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { mergeChanges } from '../changes/merge.js';
import { Pacer } from '../store/pacer.js';
import { encodingOf, looksBinary } from '../workspace/files/encoding.js';
import { hasCode, systemCause } from '../workspace/files/file-errors.js';
import type { Files } from '../workspace/files/files.js';
import { entryAt, realPathOf } from '../workspace/files/real-path.js';
import { splice } from '../workspace/files/splice.js';
import { textOf, unsavedText } from './contents.js';
import type { Blobs } from './store/blobs.js';
import type { Step } from './store/ledger.js';
import {
  byPath,
  isFolderMove,
  type Move,
  modeOf,
  type State,
  same,
  sameContent,
  wasNeverSaved,
} from './store/state.js';

export interface PlannedMove extends Move {
  steps: Step[];
}

export interface Plan {
  /** A folder comes before what it holds. A move changes nothing where the path is already as it should be. */
  moves: PlannedMove[];
  conflicts: Step[];
  /** Steps that made a folder which now holds more than they put there. It stays, and that is no conflict. */
  kept: Step[];
}

const DISK_FULL = ['ENOSPC', 'EDQUOT', 'EFBIG'];

export async function planReversal(steps: Step[], files: Files, blobs: Blobs): Promise<Plan> {
  const moves = new Map<string, PlannedMove>();
  const blocked = { conflicts: [] as Step[][], kept: [] as Step[][] };
  const pacer = new Pacer();
  for (const [path, own] of [...byPath(steps)].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (pacer.due) await pacer.pause();
    const move = await planPath(path, own, moves, files, blobs).catch((error) => {
      if (hasCode(error, ...DISK_FULL)) throw new Error(`Cannot keep a copy of ${path}: ${systemCause(error)}.`);
      return undefined;
    });
    if (move) moves.set(path, { ...move, steps: own });
    else blocked.conflicts.push(own);
  }
  for (const move of [...moves.values()].reverse()) {
    const { path, before, after } = move;
    if (before?.kind !== 'folder' || after?.kind === 'folder') continue;
    if (readdirSync(path).every((name) => moves.get(join(path, name))?.after === null)) continue;
    moves.delete(path);
    blocked[isFolderMove(move) ? 'kept' : 'conflicts'].push(move.steps);
  }
  return { moves: [...moves.values()], conflicts: blocked.conflicts.flat(), kept: blocked.kept.flat() };
}

/** False once a folder on the way has become a link or a file. */
export function isReachable(path: string): boolean {
  let folder = dirname(path);
  while (!entryAt(folder) && folder !== dirname(folder)) folder = dirname(folder);
  return entryAt(folder)?.isDirectory() === true && realPathOf(folder) === folder;
}

async function planPath(
  path: string,
  steps: Step[],
  planned: Map<string, Move>,
  files: Files,
  blobs: Blobs,
): Promise<Move | undefined> {
  const from = async (before: State): Promise<Move | undefined> => {
    let after: State | undefined = before;
    const landed = steps.filter((step) => step.type !== 'change' || !wasNeverSaved(step, before));
    for (const step of joined(landed).reverse()) {
      if (after !== undefined) after = await mergeState(after, step.after, step.before, blobs);
    }
    return after === undefined ? undefined : { path, before, after };
  };
  const above = planned.get(dirname(path));
  if (above && above.before?.kind !== 'folder' && above.after?.kind === 'folder') return from(null);
  if (!isReachable(path)) return undefined;
  const onDisk = blobs.capture(path);
  // Where letter case is ignored, this is the entry of another spelling, as after a rename from `a` to `A`.
  if (onDisk && onDisk.kind !== 'link' && realPathOf(path) !== path) return from(null);
  const buffer = onDisk?.kind === 'file' ? await unsavedText(files, path) : undefined;
  if (buffer === undefined) return from(onDisk);
  const move = await from(blobs.unsaved(buffer, onDisk));
  // A buffer that never showed the change needs nothing, but the file under it does.
  return move && same(move.before, move.after) ? from(onDisk) : move;
}

/** Steps between which nobody else touched the path count as one. */
function joined(steps: Move[]): Move[] {
  const runs: Move[] = [];
  for (const step of steps) {
    const last = runs.at(-1);
    if (last && same(last.after, step.before)) last.after = step.after;
    else runs.push({ ...step });
  }
  return runs;
}

/** A three-way merge of content, kind and mode, with `from` as its base. Undefined if the sides conflict. */
async function mergeState(present: State, from: State, to: State, blobs: Blobs): Promise<State | undefined> {
  if ([present, from, to].some((state) => state?.kind === 'unsaved')) {
    return same(present, to) ? present : mergeLines(present, from, to, blobs);
  }
  if (same(present, from)) return to;
  const content = await mergeContent(present, from, to, blobs);
  if (!content || !('mode' in content) || content.kind !== present?.kind) return content;
  const modeStands = modeOf(present) === modeOf(from) && to?.kind === content.kind;
  return { ...content, mode: (modeStands ? modeOf(to) : modeOf(present)) ?? content.mode };
}

async function mergeContent(present: State, from: State, to: State, blobs: Blobs): Promise<State | undefined> {
  if (sameContent(present, from)) return to;
  if (sameContent(present, to) || sameContent(from, to)) return present;
  return mergeLines(present, from, to, blobs);
}

async function mergeLines(present: State, from: State, to: State, blobs: Blobs): Promise<State | undefined> {
  if (present?.kind === 'file' && from?.kind === 'file' && to?.kind === 'file') {
    const [ours, base, theirs] = [blobs.get(present.hash), blobs.get(from.hash), blobs.get(to.hash)];
    // Latin-1 gives each byte a character, so this merge is exact whatever the real encoding.
    if (![base, ours, theirs].some(looksBinary)) {
      const merged = mergeChanges(base.toString('latin1'), ours.toString('latin1'), theirs.toString('latin1'));
      return merged === undefined ? undefined : { ...present, hash: blobs.put(Buffer.from(merged, 'latin1')) };
    }
  }
  const [ours, base, theirs] = [await textOf(present, blobs), await textOf(from, blobs), await textOf(to, blobs)];
  const merged = base === null || ours === null || theirs === null ? undefined : mergeChanges(base, ours, theirs);
  if (merged === undefined) return undefined;
  if (present?.kind !== 'file') return blobs.unsaved(merged);
  const bytes = blobs.get(present.hash);
  return { ...present, hash: blobs.put(splice('', bytes, await encodingOf('', bytes), merged)) };
}
