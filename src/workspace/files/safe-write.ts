// A write leaves the old content or the new, whole and flushed, and never goes over a save that it has not seen.
import * as fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CAN_COPY_ATTRIBUTES, type OpenFile, withAttributes } from './attributes.js';
import { ChangedMeanwhile, hasCode } from './file-errors.js';
import { flush, flushFolder, unlessUnflushable } from './flush.js';
import { lockBeside, temporaryBeside, writeRescue } from './leftovers.js';
import { waitForLock } from './lock.js';
import { entryAt } from './real-path.js';

export interface ExistingFile {
  stats: fs.Stats;
  bytes: Buffer;
}

/** `follow`: the file's other names get the new content too. `part`: they keep the old. */
export type HardLinks = 'follow' | 'part';

/** The owner cannot be copied, or the file is a mount point or in use on a share. */
const CANNOT_REPLACE = ['EACCES', 'EPERM', 'EBUSY', 'EXDEV', 'EINVAL', 'ENOTSUP'];
/** A save that has been still for this long is taken to be complete. */
const STILL_MS = 50;
const MAX_STILL_WAITS = 40;

/** Runs `action` while no other Deckhand process writes `path`, whose folder must exist. */
export async function takeTurn<Result>(path: string, action: () => Result | Promise<Result>): Promise<Result> {
  const release = await waitForLock(lockBeside(path), path);
  try {
    return await action();
  } finally {
    release();
  }
}

/** Keeps the owner, mode, ACL and extended attributes. Throws `ChangedMeanwhile` unless the file is still `existing`. */
export async function safeWrite(
  path: string,
  bytes: Buffer,
  existing: ExistingFile | undefined,
  hardLinks: HardLinks = 'follow',
): Promise<void> {
  if (existing) return takeTurn(path, () => change(path, bytes, existing.bytes, hardLinks));
  const topmost = fs.mkdirSync(dirname(path), { recursive: true });
  await takeTurn(path, () => put(path, bytes, undefined, undefined));
  for (let made = dirname(path); topmost && made.length >= topmost.length; made = dirname(made)) {
    flushFolder(dirname(made));
  }
}

/** Puts a new file in the place of whatever has this name now, in one step. A link is replaced, not followed. */
export function replaceFile(path: string, bytes: Buffer, mode?: number): Promise<void> {
  const expected = entryAt(path);
  return takeTurn(path, () => put(path, bytes, mode, expected));
}

function put(path: string, bytes: Buffer, mode: number | undefined, expected: fs.Stats | undefined): Promise<void> {
  return withTemporary(path, mode === undefined ? 0o666 : 0o600, async (temporary) => {
    if (mode !== undefined) fs.fchmodSync(temporary.file, mode & 0o7777);
    await fill(temporary.file, bytes);
    rename(temporary.path, path, expected);
  });
}

async function change(path: string, bytes: Buffer, original: Buffer, hardLinks: HardLinks): Promise<void> {
  const stats = entryAt(path);
  if (!stats?.isFile()) throw new ChangedMeanwhile(path);
  const existing = { stats, bytes: original };
  const mustPart = stats.nlink > 1 && hardLinks === 'part';
  if (!mustPart && (stats.nlink > 1 || !CAN_COPY_ATTRIBUTES)) return overwrite(path, bytes, existing);
  if (!CAN_COPY_ATTRIBUTES) {
    if (!fs.readFileSync(path).equals(original)) throw new ChangedMeanwhile(path);
    return put(path, bytes, stats.mode, stats);
  }
  const old = { path, file: fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW) };
  try {
    if (!contentOf(old.file).equals(original)) throw new ChangedMeanwhile(path);
    if (!(await replace(old, existing, bytes, mustPart))) overwrite(path, bytes, existing);
    else if (!contentOf(old.file).equals(original)) await restoreLateSave(old, bytes);
  } finally {
    fs.closeSync(old.file);
  }
}

/** False, with nothing changed, if a new file cannot have all that the old one has. With `anyway`, it has what it can. */
function replace(
  old: OpenFile,
  { stats, bytes: original }: ExistingFile,
  bytes: Buffer,
  anyway: boolean,
): Promise<boolean> {
  return withTemporary(old.path, 0o600, async (temporary) => {
    // In this order, because a change of owner or content clears the set-id bits.
    if (!isPossible(() => fs.fchownSync(temporary.file, stats.uid, stats.gid)) && !anyway) return false;
    if (!(await withAttributes(old, temporary, () => fill(temporary.file, bytes))) && !anyway) return false;
    if (!isPossible(() => fs.fchmodSync(temporary.file, stats.mode & 0o7777)) && !anyway) return false;
    // A quick save can leave the size and the times as they were.
    if (!contentOf(old.file).equals(original)) throw new ChangedMeanwhile(old.path);
    const swap = (): void => rename(temporary.path, old.path, stats);
    if (!anyway) return isPossible(swap);
    swap();
    return true;
  });
}

function isPossible(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (hasCode(error, ...CANNOT_REPLACE)) return false;
    throw error;
  }
}

/** A program that opened the file just before the rename has saved into the old one, which no longer has a name. */
async function restoreLateSave({ path, file }: OpenFile, written: Buffer): Promise<never> {
  let saved = contentOf(file);
  for (let waits = 0, last: Buffer | undefined; waits < MAX_STILL_WAITS && !last?.equals(saved); waits++) {
    last = saved;
    await sleep(STILL_MS);
    saved = contentOf(file);
  }
  try {
    await change(path, saved, written, 'part');
  } catch (cause) {
    const copy = `${path}.saved-${Date.now()}`;
    fs.writeFileSync(copy, saved, { flag: 'wx', mode: 0o600, flush: true });
    throw new Error(`${path} was saved as it was being written. That save is kept as ${copy}. Tell the user.`, {
      cause,
    });
  }
  throw new ChangedMeanwhile(path);
}

async function withTemporary<Result>(
  path: string,
  mode: number,
  use: (temporary: OpenFile) => Promise<Result>,
): Promise<Result> {
  const name = temporaryBeside(path);
  const file = fs.openSync(name, 'wx', mode);
  try {
    return await use({ path: name, file });
  } finally {
    fs.closeSync(file);
    if (entryAt(name)) fs.unlinkSync(name);
  }
}

async function fill(file: number, bytes: Buffer): Promise<void> {
  fs.writeFileSync(file, bytes);
  fs.ftruncateSync(file, bytes.length);
  await promisify(fs.fsync)(file).catch(unlessUnflushable);
}

/** Nothing may come between the last look and the rename. */
function rename(temporary: string, path: string, expected: fs.Stats | undefined): void {
  if (stampOf(expected) !== stampOf(entryAt(path))) throw new ChangedMeanwhile(path);
  fs.renameSync(temporary, path);
  flushFolder(dirname(path));
}

function stampOf(stats: fs.Stats | undefined): string | undefined {
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

function contentOf(file: number): Buffer {
  const bytes = Buffer.allocUnsafe(fs.fstatSync(file).size);
  let length = 0;
  for (let read = 1; read > 0 && length < bytes.length; length += read) {
    read = fs.readSync(file, bytes, length, bytes.length - length, length);
  }
  return bytes.subarray(0, length);
}

/**
 * For a file that a rename would cut off from its other names, its owner or its attributes. The calls are synchronous
 * so that no exit handler can run between them.
 */
function overwrite(path: string, bytes: Buffer, { stats, bytes: original }: ExistingFile): void {
  const rescue = temporaryBeside(path);
  const file = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_NOFOLLOW);
  try {
    writeRescue(rescue, basename(path), original, bytes);
    if (!contentOf(file).equals(original) || stampOf(stats) !== stampOf(entryAt(path))) {
      throw new ChangedMeanwhile(path);
    }
    writeOver(file, bytes, original);
    flush(file);
  } finally {
    fs.closeSync(file);
    fs.rmSync(rescue, { force: true });
  }
}

/** The file grows first, so a full disk shows before any old byte is touched. */
function writeOver(file: number, bytes: Buffer, original: Buffer): void {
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
  }
}
