import { rm } from 'node:fs/promises';
import { tryLock } from '../workspace/files/lock.js';
import { writeChatName } from './chat-name.js';
import { deleteCheckpoints } from './checkpoints/storage.js';
import { journalPath, outputFolder } from './home.js';

/** Removes all that is stored of a chat. Throws if a turn of it is running somewhere. */
export async function deleteChat(home: string, folders: readonly string[], id: string): Promise<void> {
  const path = journalPath(home, folders[0], id);
  const unlock = tryLock(`${path}.lock`);
  if (!unlock) throw new Error('This chat is at work in another window or process, so it was not deleted.');
  try {
    await deleteCheckpoints(home, id, folders);
    await rm(outputFolder(home, id), { recursive: true, force: true });
    writeChatName(path, '');
    await rm(`${path}.writing`, { force: true });
    await rm(path, { force: true });
  } finally {
    unlock();
  }
}
