// What a write leaves beside its file if the process is killed, and how that is cleared up.
import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasCode } from './file-errors.js';

const RESCUE = 'deckhand-rescue';

export function temporaryBeside(path: string): string {
  return join(dirname(path), `.deckhand-${process.pid}-${randomUUID()}.tmp`);
}

export function isTemporary(name: string): boolean {
  return /^\.deckhand-\d+-[\da-f-]{36}\.tmp$/.test(name);
}

/** Saves both contents of a file that is about to be overwritten in place. A closed folder has to do without. */
export function writeRescue(temporary: string, name: string, original: Buffer, bytes: Buffer): void {
  const header = Buffer.from(`${[RESCUE, original.length, bytes.length, name].join('\0')}\0`);
  try {
    writeFileSync(temporary, Buffer.concat([header, original, bytes]), { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM', 'EROFS')) throw error;
  }
}

/** Mends the files that the dead process `pid` tore in `folder`, and removes its temporary files there. */
export function clearLeftovers(folder: string, pid: number): void {
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder)) {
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
  if (isTorn(readFileSync(path), original, bytes)) writeFileSync(path, bytes);
}

/** True only of what an unfinished overwrite leaves, so that a file which was saved since is kept. */
function isTorn(present: Buffer, original: Buffer, bytes: Buffer): boolean {
  if (present.length < original.length || present.equals(original) || present.equals(bytes)) return false;
  if (!present.subarray(original.length).equals(bytes.subarray(original.length, present.length))) return false;
  let written = 0;
  while (written < original.length && present[written] === bytes[written]) written++;
  return present.subarray(written, original.length).equals(original.subarray(written));
}
