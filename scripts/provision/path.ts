import { findProgram, pathFolders } from '../../src/workspace/programs.js';

/** The full path of the first of these programs that is on PATH. */
export function findOnPath(names: string[], env: NodeJS.ProcessEnv): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', '.bat'] : [''];
  const files = names.flatMap((name) => endings.map((ending) => name + ending));
  return files.map((file) => findProgram(file, pathFolders(env))).find(Boolean);
}
