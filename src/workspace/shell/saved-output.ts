// The files that hold long command output.
import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesOf } from '../files/real-path.js';

const KEPT = { files: 500, bytes: 256 * 2 ** 20, ageMs: 30 * 24 * 3_600_000 };
const NAME = /^[\da-f]{8}\.log$/;

export interface OutputFolders {
  /** This chat's. Made when first needed. */
  outputFolder: string;
  /** Holds the output folders of all chats, which share the limits. */
  outputRoot?: string | undefined;
}

/** The path for one more file. */
export function newOutputFile(folders: OutputFolders): string {
  removeOldOutput(folders);
  mkdirSync(folders.outputFolder, { recursive: true, mode: 0o700 });
  return join(folders.outputFolder, `${randomUUID().slice(0, 8)}.log`);
}

/** Holds the output of all chats within its limits. The oldest goes first. */
export function removeOldOutput({ outputFolder, outputRoot }: OutputFolders): void {
  const folders = outputRoot ? entriesOf(outputRoot).map(({ name }) => join(outputRoot, name)) : [outputFolder];
  const files = folders.flatMap(filesIn).sort((a, b) => b.time - a.time);
  let bytes = 0;
  for (const [index, { path, size, time }] of files.entries()) {
    bytes += size;
    if (index >= KEPT.files || bytes > KEPT.bytes || Date.now() - time > KEPT.ageMs) remove(path);
  }
}

function remove(file: string): void {
  try {
    rmSync(file, { force: true });
    rmdirSync(dirname(file));
  } catch {
    // The folder has other files, or the file is in use and goes next time.
  }
}

function filesIn(folder: string): { path: string; size: number; time: number }[] {
  return entriesOf(folder).flatMap(({ name }) => {
    const path = join(folder, name);
    try {
      const stats = NAME.test(name) ? lstatSync(path) : undefined;
      return stats?.isFile() ? { path, size: stats.size, time: stats.mtimeMs } : [];
    } catch {
      // Another process is removing it.
      return [];
    }
  });
}
