import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { scratchFolder, writeFiles } from '../support/scratch.js';

/** The stored paths and modes are those of POSIX. */
export const posix = test.runIf(process.platform !== 'win32');

/** Each byte is a character, so that an image passes unharmed. */
export function filesIn(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(join(folder, name), 'latin1')]));
}

/** A scratch copy of a stored example. In that, ROOT is the project's path, and HASH12 and HASH16 start its hash. */
export function unpack(example) {
  const folder = scratchFolder();
  const root = join(folder, 'shop');
  const hash = createHash('sha256').update(root).digest('hex');
  for (const [stored, bytes] of Object.entries(filesIn(join(import.meta.dirname, example)))) {
    const name = stored.replace(/HASH(\d+)/, (_, length) => hash.slice(0, length));
    const placed = bytes.replaceAll('ROOT', Buffer.from(root).toString('latin1'));
    writeFiles(folder, { [name]: Buffer.from(placed, 'latin1') });
  }
  for (const name of fs.readdirSync(root, { recursive: true })) {
    fs.chmodSync(join(root, name), fs.statSync(join(root, name)).isFile() ? 0o644 : 0o755);
  }
  return { root, home: join(folder, 'home') };
}
