import { constants, cpSync, existsSync } from 'node:fs';
import { chatFolder } from '../store/checkpoints/storage.js';
import { Journal } from '../store/journal.js';
import { tryLock } from '../workspace/files/lock.js';

interface Earlier {
  id: string | undefined;
  fork: boolean | undefined;
  /** What the caller's API calls the id. */
  option: string;
}

/** A new journal, an earlier one, or a copy of that. */
export function openJournal(
  home: string,
  sessionId: string,
  folders: readonly string[],
  { id, fork, option }: Earlier,
): Journal {
  const earlier = id === undefined ? undefined : new Journal(home, id, folders);
  if (earlier && !earlier.exists()) throw new Error(`Invalid ${option}: there is no session ${id} in ${folders[0]}.`);
  if (earlier && !fork) {
    earlier.load();
    return earlier;
  }
  const journal = new Journal(home, sessionId, folders);
  if (journal.exists())
    throw new Error(`Invalid sessionId: ${sessionId} is already in use. Resume it, or take a new id.`);
  if (earlier) copyChat(earlier, journal);
  return journal;
}

/** Checkpoints that a running turn is writing are left behind. */
function copyChat(source: Journal, fork: Journal): void {
  const unlock = tryLock(`${source.path}.lock`);
  try {
    fork.copyFrom(source);
    const checkpoints = chatFolder(source.home, source.sessionId);
    if (!unlock || !existsSync(checkpoints)) return;
    cpSync(checkpoints, chatFolder(fork.home, fork.sessionId), { recursive: true, mode: constants.COPYFILE_FICLONE });
  } finally {
    unlock?.();
  }
}
