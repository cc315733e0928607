// Brings the user's newer work into the copy, and the base up to it.
import { unsavedText } from '../checkpoints/contents.js';
import type { Blobs } from '../checkpoints/store/blobs.js';
import { toCopy, toProject } from '../workspace/copy-paths.js';
import { DiskFiles } from '../workspace/files/disk-files.js';
import { encodingOf } from '../workspace/files/encoding.js';
import type { Files } from '../workspace/files/files.js';
import { entryAt } from '../workspace/files/real-path.js';
import { splice } from '../workspace/files/splice.js';
import type { Changes } from './changes.js';
import { targetInCopy } from './make-copy.js';
import { makeMoves, planEmptied, planVersion, reasonOf } from './moves.js';
import { keepable, mergeVersions, type Step } from './three-way.js';
import { type KeptVersion, sameContent, sameVersion, type Version, versionAt, withPlainMode } from './versions.js';

const [OURS, THEIRS] = ['<<<<<<< draft', '>>>>>>> user'];

/** All paths are the project's. */
export interface DraftUpdate {
  /** Every file that now has the user's newer work. */
  updated: string[];
  /** Those among them that the agent must look at, and those that could not be updated. */
  conflicts: string[];
  /** For each conflict, the rest of a sentence that starts with its name. */
  reasons: Record<string, string>;
}

export function addsConflictMarkers({ from, to }: Step): boolean {
  const isMarked = (version: Version): boolean =>
    version?.kind === 'file' &&
    [OURS, THEIRS].some((marker) => version.bytes.includes(marker) || version.bytes.includes(marker, 0, 'utf16le'));
  return isMarked(to) && !isMarked(from);
}

export async function updateCopy(paths: string[], changes: Changes, files: Files, blobs: Blobs): Promise<DraftUpdate> {
  const { base, roots } = changes;
  const copy = { files: new DiskFiles(), blobs };
  const result: DraftUpdate = { updated: [], conflicts: [], reasons: {} };
  const isGone = (path: string): boolean => entryAt(path)?.isDirectory() !== false;
  const isFolder = (folder: string): boolean => entryAt(toProject(roots, folder))?.isDirectory() === true;
  for (const path of [...paths.filter(isGone), ...paths.filter((path) => !isGone(path))]) {
    const inCopy = toCopy(roots, path);
    try {
      const [from, shown] = [base.versionOf(path), await shownVersion(path, files)];
      const to = shown?.kind === 'link' ? { ...shown, target: targetInCopy(roots, path, shown.target) } : shown;
      if (sameVersion(from, to)) continue;
      let reason: string | undefined;
      await makeMoves(async () => {
        const present = versionAt(inCopy);
        const merged = await mergeWithMarkers(path, { from, to }, present);
        reason = merged.reason;
        return planVersion(inCopy, present, merged.version, copy);
      }, copy);
      if (to === null) await makeMoves(() => planEmptied(inCopy, isFolder), copy);
      base.move(path, keepable(to));
      result.updated.push(path);
      if (reason) result.reasons[path] = reason;
    } catch (error) {
      result.reasons[path] = `was not updated: it ${reasonOf(error)}`;
    }
  }
  return { ...result, updated: result.updated.sort(), conflicts: Object.keys(result.reasons).sort() };
}

/** A file that one side deleted and the other changed stays. */
async function mergeWithMarkers(
  path: string,
  step: Step,
  ours: Version,
): Promise<{ version: KeptVersion; reason?: string }> {
  const { from, to } = step;
  if (from !== null && !sameContent(from, ours) && !sameContent(from, to) && (ours === null) !== (to === null)) {
    const reason = to
      ? 'was deleted in the draft, but the user changed it, so it is back'
      : 'was changed in the draft, but the user deleted it';
    return { version: keepable(to ?? ours), reason };
  }
  const bothMade = from === null && to?.kind === 'file' && ours?.kind === 'file';
  let reason: string | undefined;
  const mark = (our: string, their: string): string => {
    reason = 'has conflict markers';
    const end = /\r\n/.test(our + their) ? '\r\n' : '\n';
    const ended = (text: string): string => (text === '' || /[\r\n]$/.test(text) ? text : text + end);
    return `${OURS}${end}${ended(our)}=======${end}${ended(their)}${THEIRS}${end}`;
  };
  const version = await mergeVersions(
    path,
    bothMade ? { from: { ...to, bytes: Buffer.alloc(0) }, to } : step,
    ours,
    mark,
  );
  return { version, reason };
}

/** The user's file with its unsaved text, in the file's encoding if that can hold it. */
async function shownVersion(path: string, files: Files): Promise<Version> {
  const saved = withPlainMode(versionAt(path));
  const text = saved?.kind === 'file' ? await unsavedText(files, path) : undefined;
  if (saved?.kind !== 'file' || text === undefined) return saved;
  try {
    return { ...saved, bytes: splice(path, saved.bytes, await encodingOf(path, saved.bytes), text) };
  } catch {
    return { ...saved, bytes: Buffer.from(text) };
  }
}
