// From a step to the moves that make it in a tree, on the disk or in an editor's buffer.
import { opendirSync } from 'node:fs';
import { dirname } from 'node:path';
import { unsavedText } from '../checkpoints/contents.js';
import { isReachable } from '../checkpoints/plan.js';
import { restore } from '../checkpoints/restore.js';
import type { Blobs } from '../checkpoints/store/blobs.js';
import type { Move } from '../checkpoints/store/state.js';
import { ChangedMeanwhile, systemCause } from '../workspace/files/file-errors.js';
import type { Files } from '../workspace/files/files.js';
import { entryAt } from '../workspace/files/real-path.js';
import { foldersAbove } from '../workspace/paths.js';
import { Conflict, keepable, mergeTexts, mergeVersions, OVERLAP, type Step } from './three-way.js';
import { type KeptVersion, keep, sameContent, sameVersion, textOf, type Version, versionAt } from './versions.js';

const MAX_ATTEMPTS = 20;
/** The set-group-id bit, which a folder hands down. */
const SHARED_GROUP = 0o2000;
const UNREACHABLE = 'lies behind a link or a file';

/** The project or the copy, and where contents are kept while they are written there. */
export interface Target {
  files: Files;
  blobs: Blobs;
  /** For a folder that is made. By default, that of the folder around it. */
  folderMode?(folder: string): number | undefined;
}

/** Throws a `Conflict`. An unsaved file takes the step in its buffer, and stays unsaved. */
export async function planStep(path: string, step: Step, target: Target): Promise<Move[]> {
  if (step.to !== null && !isReachable(path)) throw new Conflict(UNREACHABLE);
  const onDisk = versionAt(path);
  const shown = isReachable(path) && onDisk?.kind !== 'link' ? await unsavedText(target.files, path) : undefined;
  if (shown === undefined) return planVersion(path, onDisk, await mergeVersions(path, step, onDisk), target);

  const [from, to] = [await textOf(path, step.from), await textOf(path, step.to)];
  const sameText = sameContent(step.from, step.to) || to === shown;
  if (!sameText && (from === null || to === null)) throw new Conflict('has unsaved changes');
  const moves = sameText ? [] : planText(path, shown, from ?? '', to ?? '', target.blobs);
  const [old, next] = [step.from, step.to];
  if (old?.kind !== 'file' || next?.kind !== 'file' || onDisk?.kind !== 'file' || old.mode === next.mode) return moves;
  return [...moves, ...planVersion(path, onDisk, { ...onDisk, mode: next.mode }, target)];
}

/** For a step that is known only as text. */
export function planText(path: string, shown: string, from: string, to: string, blobs: Blobs): Move[] {
  const merged = mergeTexts(from, shown, to);
  if (merged === undefined) throw new Conflict(OVERLAP);
  return merged === shown ? [] : [{ path, before: blobs.unsaved(shown), after: blobs.unsaved(merged) }];
}

/** Puts `wanted` in the place of `present`, with the folders that it needs. */
export function planVersion(
  path: string,
  present: Version,
  wanted: KeptVersion,
  { blobs, folderMode }: Target,
): Move[] {
  if (sameVersion(present, wanted)) return [];
  if (!isReachable(path)) throw new Conflict(UNREACHABLE);
  const stats = entryAt(path);
  const after = keep(wanted, blobs);
  if (present !== null) return [{ path, before: keep(keepable(present), blobs), after }];
  if (stats && !(stats.isDirectory() && !holdsMoreThan(0, path)))
    throw new Conflict(stats.isDirectory() ? 'is a folder that holds other files' : 'is a pipe, socket or device');
  const missing = foldersAbove(path).filter((folder) => !entryAt(folder));
  const around = entryAt(dirname(missing.at(-1) ?? path))?.mode ?? 0o755;
  const modeOf = (folder: string): number => ((folderMode?.(folder) ?? around) & 0o777) | (around & SHARED_GROUP);
  return [
    ...missing
      .reverse()
      .map((folder): Move => ({ path: folder, before: null, after: { kind: 'folder', mode: modeOf(folder) } })),
    { path, before: stats ? { kind: 'folder', mode: stats.mode & 0o7777 } : null, after },
  ];
}

/** Plans and makes moves, and again each time that someone else's save gets in first. */
export async function makeMoves(
  plan: () => Promise<Move[]> | Move[],
  { files, blobs }: Target,
  around: (move: Move, make: () => Promise<void>) => Promise<void> = (_, make) => make(),
): Promise<Move[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      const moves = await plan();
      for (const move of moves) await around(move, () => restore(move, files, blobs));
      return moves;
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile)) throw error;
      if (attempt === MAX_ATTEMPTS) throw new Conflict('keeps changing');
    }
  }
}

/** Removes the folders around a deleted file that are now empty, unless they are to stay. */
export function planEmptied(path: string, stays: (folder: string) => boolean): Move[] {
  const moves: Move[] = [];
  for (const folder of foldersAbove(path)) {
    const stats = isReachable(folder) ? entryAt(folder) : undefined;
    if (!stats?.isDirectory() || stays(folder) || holdsMoreThan(Math.min(moves.length, 1), folder)) break;
    moves.push({ path: folder, before: { kind: 'folder', mode: stats.mode & 0o7777 }, after: null });
  }
  return moves;
}

/** To list a large folder for each file that leaves it would take quadratic time. */
function holdsMoreThan(count: number, folder: string): boolean {
  const listing = opendirSync(folder, { bufferSize: count + 1 });
  try {
    return Array.from({ length: count + 1 }, () => listing.readSync()).every(Boolean);
  } finally {
    listing.closeSync();
  }
}

/** Why one file was left, to go on from its name. The other files are still tried. */
export function reasonOf(error: unknown): string {
  if (error instanceof Conflict) return error.message;
  return `could not be written: ${systemCause(error) ?? (error as Error).message.replace(/\.$/, '')}`;
}
