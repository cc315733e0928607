// What a write leaves beside its file if the process is killed, and how that is cleared up.
import { hash, randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { flushFolder } from './flush.js';
import { tryLock } from './lock.js';

const RESCUE = 'deckhand-rescue';
const LOCK = /^\.deckhand-[\da-f]{16}\.lock(\.break)?$/;
const SECTOR_BYTES = 512;

export function temporaryBeside(path: string): string {
  return join(dirname(path), `.deckhand-${process.pid}-${randomUUID()}.tmp`);
}

/** Beside the file, where every process finds it, whatever its data folder or container. */
export function lockBeside(path: string): string {
  const name = basename(path).normalize().toLowerCase();
  return join(dirname(path), `.deckhand-${hash('sha256', name).slice(0, 16)}.lock`);
}

export function isTemporary(name: string): boolean {
  return /^\.deckhand-\d+-[\da-f-]{36}\.tmp$/.test(name) || LOCK.test(name);
}

/** Saves both contents of a file that is about to be overwritten in place. */
export function writeRescue(temporary: string, name: string, original: Buffer, bytes: Buffer): void {
  const header = Buffer.from(`${[RESCUE, original.length, bytes.length, name].join('\0')}\0`);
  writeFileSync(temporary, Buffer.concat([header, original, bytes]), { flag: 'wx', mode: 0o600, flush: true });
  flushFolder(dirname(temporary));
}

/** Mends the files that the dead process `pid` tore in `folder`, and removes its temporary files there. */
export function clearLeftovers(folder: string, pid: number): void {
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder)) {
    if (LOCK.test(name)) tryLock(join(folder, name))?.();
    if (!isTemporary(name) || !name.startsWith(`.deckhand-${pid}-`)) continue;
    const temporary = join(folder, name);
    if (lstatSync(temporary).isFile()) mend(folder, readFileSync(temporary));
    rmSync(temporary);
  }
}

function mend(folder: string, rescue: Buffer): void {
  const fields = rescue.toString('utf8', 0, 2048).split('\0', 4);
  const [mark, oldLength, newLength, name = ''] = fields;
  const start = Buffer.byteLength(fields.join('\0')) + 1;
  const middle = start + Number(oldLength);
  if (mark !== RESCUE || rescue.length !== middle + Number(newLength)) return;
  const path = join(folder, basename(name));
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return;
  const [original, bytes] = [rescue.subarray(start, middle), rescue.subarray(middle)];
  if (isTorn(readFileSync(path), original, bytes)) writeFileSync(path, bytes, { flush: true });
}

/** True only of what an unfinished overwrite leaves, so that a file which was saved since is kept. */
function isTorn(present: Buffer, original: Buffer, bytes: Buffer): boolean {
  if (present.length < original.length || present.equals(original) || present.equals(bytes)) return false;
  if (present.length > Math.max(original.length, bytes.length)) return false;
  // After a power cut any sector may be the old one, which past the old end is zeros.
  const old = Buffer.concat([original], present.length);
  for (let start = 0; start < present.length; start += SECTOR_BYTES) {
    const end = Math.min(start + SECTOR_BYTES, present.length);
    let written = start;
    while (written < end && present[written] === bytes[written]) written++;
    const isOld = (from: number, to: number): boolean => present.subarray(from, to).equals(old.subarray(from, to));
    const grown = Math.max(written, Math.min(original.length, end));
    const hasGrown = present.subarray(grown, end).equals(bytes.subarray(grown, end));
    if (!isOld(written, grown) || !(hasGrown || isOld(grown, end))) return false;
  }
  return true;
}
