// From a change to the disk, or to an editor's buffer.
import { endsOf, type FileChange } from '../protocol/effects.js';
import { ChangedMeanwhile } from '../workspace/files/file-errors.js';
import type { Files } from '../workspace/files/files.js';
import { displayPath } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { rebase, sourceOf } from './change-set.js';

type Place = Pick<Workspace, 'folders' | 'files'>;
/** Resolves to what the file holds afterwards, which a formatter may have changed. */
export type Write = () => Promise<string | null>;

/** One write of one file, with all that a round's edits do to it. */
export interface FileWrite {
  /** On the file's present text. */
  change: FileChange;
  /** The agent's own version, if the user typed in the proposal. */
  withoutTyping?: string | undefined;
}

export interface Applied {
  /** As it was made: on the file's text at that time, and with what others had changed merged in. */
  change: FileChange;
  text: string | null;
}

const MAX_ATTEMPTS = 20;

/** Throws what applying it would throw, so that nobody is asked about a change that cannot land. */
export async function checkChange({ path, after, movedFrom }: FileChange, { files, folders }: Place): Promise<void> {
  if (movedFrom && (await files.read(path)) !== null) throw new Error(`${displayPath(folders, path)} exists already.`);
  if (after !== null) await files.checkWrite(path, after);
}

/**
 * Merges a change into the file as it is now, and again each time that someone else's save gets in first. Throws, with
 * nothing changed, where that would undo their work. Each attempt goes through `around`.
 */
export async function applyChange(
  wanted: FileChange,
  place: Place,
  around: (change: FileChange, write: Write) => Promise<string | null> = (_, write) => write(),
): Promise<Applied> {
  for (let attempt = 1; ; attempt++) {
    const change = await onPresentFile(wanted, place);
    try {
      return { change, text: await around(change, () => write(change, place.files)) };
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

async function onPresentFile(change: FileChange, { files, folders }: Place): Promise<FileChange> {
  const unfit = (path: string): Error =>
    new Error(`Not written: ${displayPath(folders, path)} is no longer as this edit expects. Read it again.`);
  // A link made in the meantime would lead to a place that nobody approved.
  for (const { path } of endsOf(change)) if ((await files.realPath(path)) !== path) throw unfit(path);
  if (change.movedFrom && (await files.read(change.path)) !== null) throw unfit(change.path);
  const present = rebase(change, await files.read(sourceOf(change)));
  if (!present) throw unfit(sourceOf(change));
  return present;
}

async function write({ path, before, after, movedFrom }: FileChange, files: Files): Promise<string | null> {
  if (after === null) {
    if (before !== null) await files.remove(path, before);
    return null;
  }
  if (!movedFrom || before === null) return files.write(path, after, before);
  // The file itself moves, so that it keeps its encoding, its mode and its owner.
  await files.move(movedFrom, path);
  try {
    return after === before ? after : await files.write(path, after, before);
  } catch (error) {
    await files.move(path, movedFrom);
    throw error;
  }
}
