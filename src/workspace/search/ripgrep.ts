import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isStandIn } from '../sandbox/stand-ins.js';

export interface SearchRoot {
  /** Where ripgrep runs. */
  folder: string;
  /** Set if one file of that folder is searched. */
  file?: string;
}

export interface RipgrepRun {
  root: SearchRoot;
  args: string[];
  /** Files to search in place of the root, each starting with `./`. */
  files?: string[] | undefined;
  /** Text to search in place of the root. */
  input?: string;
  encoding: 'utf8' | 'latin1';
  signal: AbortSignal;
  /** Gets the output, in which each path starts with `./`. Returns false when it has enough. */
  consume(chunk: string): boolean;
}

// With --no-messages, unreadable files are passed over and whatever is still on stderr is a real failure.
const COMMON = ['--no-config', '--no-messages', '--no-ignore-messages', '--hidden', '--glob=!.git', '--null'];

export async function searchRootOf(path: string): Promise<SearchRoot> {
  const stats = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
    throw new Error(`${path} does not exist. Leave out path to search the whole workspace.`);
  });
  if (stats.isDirectory()) return { folder: path };
  if (stats.isFile()) return { folder: dirname(path), file: basename(path) };
  throw new Error(`${path} is a pipe, socket or device, which cannot be searched.`);
}

export function runRipgrep(program: string, run: RipgrepRun): Promise<void> {
  const { root, args, files, input, encoding, signal, consume } = run;
  // Inside a repository this flag would also apply the .gitignore files above it, which git does not.
  const ignoring = isInRepository(root.folder) ? [] : ['--no-require-git'];
  const target = input === undefined ? `./${root.file ?? ''}` : '-';
  const argv = [...COMMON, ...ignoring, '--path-separator=/', ...args, '--', ...(files ?? [target])];
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = spawn(program, argv, { cwd: root.folder, signal, windowsHide: true });
    // ripgrep stops reading once it has enough matches.
    child.stdin.on('error', () => undefined).end(input);
    let complaint = '';
    let satisfied = false;
    child.stdout.setEncoding(encoding).on('data', (chunk: string) => {
      if (satisfied || consume(chunk)) return;
      satisfied = true;
      child.kill();
    });
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      complaint = (complaint + chunk).slice(0, 2000);
    });
    child.on('error', (error) => reject(new Error(`ripgrep could not run: ${error.message}`)));
    child.on('close', (code, killedBy) => {
      if (satisfied || code === 0 || code === 1 || (code === 2 && complaint === '')) resolve();
      else reject(new Error(explain(complaint) || `ripgrep ended with ${killedBy ?? `code ${code}`}.`));
    });
  });
}

function isInRepository(folder: string): boolean {
  const git = join(folder, '.git');
  // ripgrep would take the sandbox's stand-in for the top of a repository, and drop the rules above it.
  if (existsSync(git)) return !isStandIn(git);
  return dirname(folder) !== folder && isInRepository(dirname(folder));
}

function explain(complaint: string): string {
  if (!/regex|PCRE2/.test(complaint)) return complaint.trim();
  const cause = /^error: (.+)$/m.exec(complaint)?.[1] ?? complaint.trim();
  return `The pattern is not a valid regular expression: ${cause}. To match ( ) [ ] { } . * + ? | as text, put \\ before it.`;
}
