// To git, a tracked file that is hidden looks changed, and `git diff` fails on it. So the sandbox gets a copy of the
// index that tells git not to look at those files.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { foldersAbove, isInside } from '../paths.js';
import { shellWord } from '../shell/shell-program.js';
import { isPlaceholder } from './placeholders.js';

interface IndexCopy {
  path: string;
  substitute: string;
}

const RUN_NOTHING = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null', '-c', 'core.splitIndex=false'];

/** None if the repository of `root` tracks no hidden file, or git cannot tell. */
export async function indexCopies(root: string, hidden: string[], scratch: string, PATH: string): Promise<IndexCopy[]> {
  const top = repositoryOf(root);
  const paths = hidden.filter((path) => isInside(root, path));
  if (top === undefined || paths.length === 0) return [];
  const git = async (args: string[], env = {}): Promise<string> => {
    const all = [...RUN_NOTHING, '--literal-pathspecs', '--git-dir=.git', ...args];
    return (await promisify(execFile)('git', all, { cwd: top, env: { PATH, ...env }, timeout: 10_000 })).stdout;
  };
  try {
    const tracked = (await git(['ls-files', '-z', '--', ...paths])).split('\0').filter(Boolean);
    if (tracked.length === 0) return [];
    const index = resolve(top, (await git(['rev-parse', '--git-path', 'index'])).trimEnd());
    const copy = join(scratch, randomUUID());
    await copyFile(index, copy);
    await git(['update-index', '--assume-unchanged', '--', ...tracked], { GIT_INDEX_FILE: copy });
    return [{ path: index, substitute: copy }];
  } catch {
    return [];
  }
}

/** A draft's index is its own and stays writable, and its git may run only inside. So a script marks the files there. */
export function markingScript(root: string, hidden: string[]): string[] {
  const paths = hidden.filter((path) => isInside(root, path)).map(shellWord);
  if (paths.length === 0) return [];
  const git = `git -C ${shellWord(root)} --literal-pathspecs`;
  return [`${git} ls-files -zm -- ${paths.join(' ')} | xargs -0r ${git} update-index --assume-unchanged --`];
}

function repositoryOf(folder: string): string | undefined {
  const isRepository = (git: string): boolean => existsSync(git) && !isPlaceholder(git);
  return [folder, ...foldersAbove(folder)].find((place) => isRepository(join(place, '.git')));
}
