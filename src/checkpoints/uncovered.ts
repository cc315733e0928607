import { lstat, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LIMITS } from './store/limits.js';
import { isBytecode, isVersionControl, SkippedFolders } from './store/skipped.js';

const MAX_ENTRIES = 20_000;

/** A path at or below `path` that checkpoints do not hold. A tree that is too large to look through counts as one. */
export async function findUncovered(root: string, path: string): Promise<string | undefined> {
  const skipped = new SkippedFolders(root);
  const isLost = (folder: string): boolean => !isBytecode(folder) && skipped.has(folder);
  for (let above = path; above !== root; above = dirname(above)) {
    if (above !== path && isLost(above)) return path;
  }
  const queue = [path];
  for (const entry of queue) {
    if (queue.length > MAX_ENTRIES) return path;
    const stats = await lstat(entry).catch(() => undefined);
    if (isVersionControl(entry) || (stats?.isDirectory() ? isLost(entry) : (stats?.size ?? 0) > LIMITS.fileBytes)) {
      return entry;
    }
    if (!stats?.isDirectory()) continue;
    for (const name of await readdir(entry).catch(() => [])) queue.push(join(entry, name));
  }
  return undefined;
}
