// The files that hold long command output, in <data folder>/output/<session>.
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entriesOf, entryAt } from '../files/real-path.js';

const KEPT = { files: 500, bytes: 256 * 2 ** 20, ageMs: 30 * 24 * 3_600_000 };
const NAME = /^[\da-f]{8}\.log$/;

export function dataFolderOf(outputFolder: string): string | undefined {
  return basename(dirname(outputFolder)) === 'output' ? dirname(dirname(outputFolder)) : undefined;
}

/** The path for one more file. The oldest of all chats make room for it. */
export function newOutputFile(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const parent = dirname(folder);
  const folders = dataFolderOf(folder) ? entriesOf(parent).map(({ name }) => join(parent, name)) : [folder];
  const files = folders.flatMap(filesIn).sort((a, b) => b.time - a.time);
  let bytes = 0;
  for (const [index, { path, size, time }] of files.entries()) {
    bytes += size;
    if (index >= KEPT.files || bytes > KEPT.bytes || Date.now() - time > KEPT.ageMs) rmSync(path, { force: true });
  }
  return join(folder, `${randomUUID().slice(0, 8)}.log`);
}

function filesIn(folder: string): { path: string; size: number; time: number }[] {
  return entriesOf(folder).flatMap(({ name }) => {
    const path = join(folder, name);
    const stats = NAME.test(name) ? entryAt(path) : undefined;
    return stats?.isFile() ? { path, size: stats.size, time: stats.mtimeMs } : [];
  });
}
