import { closeSync, fsyncSync, openSync } from 'node:fs';
import { hasCode } from './file-errors.js';

/** Windows, some network file systems and a folder that cannot be listed offer no flush. */
const NO_FLUSH = ['EPERM', 'EACCES', 'EISDIR', 'EINVAL', 'ENOTSUP', 'ENOSYS', 'EBADF'];

export function unlessUnflushable(error: unknown): void {
  if (!hasCode(error, ...NO_FLUSH)) throw error;
}

/** Makes an open file's content outlast a power cut. */
export function flush(file: number): void {
  try {
    fsyncSync(file);
  } catch (error) {
    unlessUnflushable(error);
  }
}

/** Makes the names in a folder outlast a power cut. */
export function flushFolder(folder: string): void {
  try {
    const handle = openSync(folder, 'r');
    try {
      fsyncSync(handle);
    } finally {
      closeSync(handle);
    }
  } catch (error) {
    unlessUnflushable(error);
  }
}
