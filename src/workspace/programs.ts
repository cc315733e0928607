import { accessSync, constants, lstatSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

export function pathFolders(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? env.Path ?? '').split(delimiter);
}

/** Skips relative folders, which would let a project supply the program. */
export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(isProgram);
}

/** `stat` fails on the aliases by which Windows starts a Store app, such as PowerShell 7. */
export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return !lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}
