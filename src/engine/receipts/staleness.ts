import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';

/** When the disk last saw a change to any of these paths, in whole ms since 1970. It shows anyone's changes. */
export function lastChangeOf(paths: readonly string[]): number {
  return paths.reduce((latest, path) => Math.max(latest, changeTimeOf(path)), 0);
}

function changeTimeOf(path: string): number {
  try {
    return Math.floor(lstatSync(path).ctimeMs);
  } catch {
    // A deletion leaves its time on the folder.
    return dirname(path) === path ? 0 : changeTimeOf(dirname(path));
  }
}
