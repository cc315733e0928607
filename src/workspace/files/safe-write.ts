import * as fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { promisify } from 'node:util';
import { hasCode } from './file-errors.js';
import { temporaryBeside, writeRescue } from './leftovers.js';

/** Up to this size a synchronous call is over sooner than a trip to the thread pool. */
export const SMALL_FILE_BYTES = 256 * 1024;

export interface ExistingFile {
  stats: fs.Stats;
  bytes: Buffer;
}

/** The folder is closed to us, the owner cannot be copied, or the file is a mount point or open in Windows. */
const CANNOT_REPLACE = ['EACCES', 'EPERM', 'EBUSY', 'EXDEV', 'EROFS', 'EINVAL', 'ENOTSUP'];

/** Leaves the old content or the new, whole, and keeps the file's links, owner and mode. */
export async function safeWrite(path: string, bytes: Buffer, existing: ExistingFile | undefined): Promise<void> {
  if (existing === undefined) {
    fs.mkdirSync(dirname(path), { recursive: true });
    return replaceFile(path, bytes);
  }
  if (existing.stats.nlink === 1) {
    try {
      return await replaceFile(path, bytes, existing.stats.mode, existing.stats);
    } catch (error) {
      if (!hasCode(error, ...CANNOT_REPLACE)) throw error;
    }
  }
  const rescue = temporaryBeside(path);
  try {
    writeRescue(rescue, basename(path), existing.bytes, bytes);
    overwrite(path, bytes, existing.bytes);
  } finally {
    if (fs.existsSync(rescue)) fs.rmSync(rescue);
  }
}

/** Puts a new file in the place of whatever has this name, in one step. A link is replaced, not followed. */
export async function replaceFile(path: string, bytes: Buffer, mode?: number, owner?: fs.Stats): Promise<void> {
  const temporary = temporaryBeside(path);
  const file = fs.openSync(temporary, 'wx', mode === undefined ? 0o666 : 0o600);
  try {
    try {
      if (bytes.length <= SMALL_FILE_BYTES) fs.writeFileSync(file, bytes);
      else await promisify(fs.writeFile)(file, bytes);
      // In this order, because a change of owner clears the set-id bits.
      if (owner) fs.fchownSync(file, owner.uid, owner.gid);
      if (mode !== undefined) fs.fchmodSync(file, mode & 0o7777);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/**
 * For a file that a rename would cut off from its other names or its owner. It grows first, so a full disk shows
 * before any old byte is touched. The calls are synchronous so that no exit handler can run between them.
 */
function overwrite(path: string, bytes: Buffer, original: Buffer): void {
  const file = fs.openSync(path, 'r+');
  let overwritten = 0;
  try {
    for (let at = original.length; at < bytes.length; ) at += fs.writeSync(file, bytes, at, bytes.length - at, at);
    const shared = Math.min(original.length, bytes.length);
    while (overwritten < shared)
      overwritten += fs.writeSync(file, bytes, overwritten, shared - overwritten, overwritten);
    fs.ftruncateSync(file, bytes.length);
  } catch (error) {
    fs.ftruncateSync(file, original.length);
    fs.writeSync(file, original, 0, overwritten, 0);
    throw error;
  } finally {
    fs.closeSync(file);
  }
}
