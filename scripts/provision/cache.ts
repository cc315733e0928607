import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const FINISHED_MARK = '.finished';

/** Where programs and models are kept between runs, for every clone of this user. */
export function cacheFolder(env: NodeJS.ProcessEnv): string {
  if (env.XDG_CACHE_HOME) return join(env.XDG_CACHE_HOME, 'deckhand');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'deckhand');
  if (process.platform === 'win32' && env.LOCALAPPDATA) return join(env.LOCALAPPDATA, 'deckhand', 'Cache');
  return join(homedir(), '.cache', 'deckhand');
}

/**
 * Gives the folder where the program called `label` is installed, first calling `install` to make it if need be.
 * Not every install can be moved into place, so each attempt gets a new folder, which counts only once it is marked.
 */
export async function installOnce(
  label: string,
  env: NodeJS.ProcessEnv,
  install: (folder: string) => Promise<void>,
): Promise<string> {
  const parent = join(cacheFolder(env), 'programs', label);
  mkdirSync(parent, { recursive: true });
  const attempts = readdirSync(parent).map((name) => join(parent, name));
  const finished = attempts.find((folder) => existsSync(join(folder, FINISHED_MARK)));
  if (finished) return finished;

  const folder = join(parent, randomUUID().slice(0, 8));
  const discard = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const installing = install(folder);
  // Listeners run in order, so the installer is ended before its folder is removed.
  process.on('exit', discard);
  try {
    await installing;
    writeFileSync(join(folder, FINISHED_MARK), '');
    return folder;
  } catch (error) {
    discard();
    throw error;
  } finally {
    process.off('exit', discard);
  }
}
