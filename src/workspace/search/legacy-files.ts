// ripgrep reads a file without a BOM as UTF-8, so it misses `é` in any other encoding unless it is told which.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { encodingOf, UTF8 } from '../files/encoding.js';
import type { Ripgrep } from './ripgrep.js';

interface Batch {
  encoding: string;
  routes: string[];
}

/** A byte that cannot start a character of UTF-8, or a start with nothing after it. */
const NOT_UTF8 = String.raw`(?-u)(^|[\x00-\x7f])[\x80-\xc1\xf5-\xff]|[\xc2-\xf4]($|[^\x80-\xbf])`;
/** Windows limits the length of a command line. */
const FILES_PER_RUN = 100;

/** The files that `filterArgs` let through and that are not UTF-8, in batches of one encoding. */
export async function legacyFiles(ripgrep: Ripgrep, filterArgs: string[]): Promise<Batch[]> {
  const routes: string[] = [];
  const args = [...filterArgs, '--files-with-matches', '--max-filesize=20M', '--regexp', NOT_UTF8];
  await ripgrep.listRoutes(args, (route) => routes.push(route));
  const batches: Batch[] = [];
  for (const route of routes.sort()) {
    ripgrep.signal.throwIfAborted();
    const { name } = await readFile(join(ripgrep.folder, route))
      .then((bytes) => encodingOf(route, bytes))
      .catch(() => UTF8);
    if (name.startsWith('UTF-')) continue;
    const batch = batches.findLast(({ encoding }) => encoding === name);
    if (batch && batch.routes.length < FILES_PER_RUN) batch.routes.push(route);
    else batches.push({ encoding: name, routes: [route] });
  }
  return batches;
}
