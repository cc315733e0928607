import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Files } from './files/files.js';

export function isInside(folder: string, path: string): boolean {
  // Every tool call asks this many times, and `relative` is slow.
  if (path.startsWith(folder + sep) && !path.includes('..')) return true;
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Each folder above `path`, the nearest first. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

/** Takes an absolute, relative or `~` path. */
export function absolutePath(root: string, path: string): string {
  return resolve(root, /^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path);
}

/** The real path of what a model named. */
export async function resolvePath(
  { folders, files }: { folders: readonly string[]; files: Files },
  path: string,
): Promise<string> {
  const [root] = folders;
  if (root === undefined) throw new Error('No folder is open, so tools cannot be used. The user can open one.');
  return files.realPath(absolutePath(root, path));
}

/** The shortest name that `resolvePath` turns back into `path`. */
export function displayPath(folders: readonly string[], path: string): string {
  const [root] = folders;
  return root !== undefined && isInside(root, path) ? relative(root, path).replaceAll(sep, '/') || '.' : path;
}
