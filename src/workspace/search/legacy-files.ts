// ripgrep reads a file without a BOM as UTF-8, so it misses `é` in any other encoding unless it is told which.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { encodingOf, UTF8 } from '../files/encoding.js';
import { runRipgrep, type SearchRoot } from './ripgrep.js';

export interface LegacyFiles {
  encoding: string;
  /** As ripgrep names them. */
  files: string[];
}

/** A byte that cannot start a character of UTF-8, or a start with nothing after it. */
const NOT_UTF8 = String.raw`(?-u)(^|[\x00-\x7f])[\x80-\xc1\xf5-\xff]|[\xc2-\xf4]($|[^\x80-\xbf])`;
/** Windows limits the length of a command line. */
const FILES_PER_RUN = 100;

/** The files below `root` that are not UTF-8, in batches of one encoding. */
export async function legacyFiles(program: string, root: SearchRoot, signal: AbortSignal): Promise<LegacyFiles[]> {
  let listing = '';
  const consume = (chunk: string): boolean => {
    listing += chunk;
    return true;
  };
  const args = ['--files-with-matches', '--max-filesize=20M', '--regexp', NOT_UTF8];
  await runRipgrep(program, { root, args, encoding: 'utf8', signal, consume });
  const batches: LegacyFiles[] = [];
  for (const file of listing.split('\0').filter(Boolean)) {
    signal.throwIfAborted();
    const { name } = await readFile(join(root.folder, file))
      .then((bytes) => encodingOf(file, bytes))
      .catch(() => UTF8);
    if (name.startsWith('UTF-')) continue;
    const batch = batches.findLast(({ encoding }) => encoding === name);
    if (batch && batch.files.length < FILES_PER_RUN) batch.files.push(file);
    else batches.push({ encoding: name, files: [file] });
  }
  return batches;
}
