// git shows a tracked file whatever .gitignore says. ripgrep knows only the rules, and would skip it.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Git, GitFailure } from '../git.js';
import { foldersAbove } from '../paths.js';

/** Windows takes a command line of 32,000 characters. */
const BATCH_CHARS = 16_000;

/** The routes of such files below `folder`, a command line's worth at a time. Undefined if git was too slow to say. */
export async function trackedButIgnored(
  folder: string,
  wants: (route: string) => boolean,
): Promise<string[][] | undefined> {
  if (![folder, ...foldersAbove(folder)].some((place) => existsSync(join(place, '.git')))) return [];
  let listing: string;
  try {
    const git = await Git.in(folder, process.env);
    listing = await git.text(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']);
  } catch (error) {
    return error instanceof GitFailure && (error.kind === 'slow' || error.kind === 'long') ? undefined : [];
  }
  const batches: string[][] = [];
  let room = 0;
  for (const route of new Set(listing.split('\0'))) {
    if (route === '' || !wants(route) || !isPlainFile(join(folder, route))) continue;
    if (room < route.length) {
      batches.push([]);
      room = BATCH_CHARS;
    }
    batches.at(-1)?.push(route);
    room -= route.length + 5;
  }
  return batches;
}

/** ripgrep follows the links in a path that it is given, which could lead out of the workspace. */
function isPlainFile(path: string): boolean {
  try {
    return realpathSync.native(path) === path && statSync(path).isFile();
  } catch {
    return false;
  }
}
