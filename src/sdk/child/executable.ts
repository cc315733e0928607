import { statSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { foldersAbove } from '../../workspace/paths.js';
import { findProgram, isProgram, pathFolders } from '../../workspace/programs.js';

export interface Launch {
  program: string;
  args: string[];
}

/** How to start `pathToQwenExecutable`. Throws if it cannot be started. */
export function launchOf(executable: string, env: NodeJS.ProcessEnv): Launch {
  const script = /^\.[cm]?[jt]sx?$/i.test(extname(executable));
  if (!script && !/[/\\]/.test(executable)) {
    return {
      program:
        findProgram(programFile(executable), pathFolders(env)) ?? refuse(`no program "${executable}" is on PATH.`),
      args: [],
    };
  }
  const path = resolve(executable);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) refuse(`${path} is not a file.`);
  if (!script) return { program: isProgram(path) ? path : refuse(`${path} is not executable.`), args: [] };
  if (/jsx?$/i.test(path)) return { program: process.execPath, args: [path] };
  const packageBins = foldersAbove(path).map((folder) => join(folder, 'node_modules', '.bin'));
  const tsx = findProgram(programFile('tsx'), [...packageBins, ...pathFolders(env)]);
  return { program: tsx ?? refuse(`${path} is TypeScript, and tsx is not installed.`), args: [path] };
}

function refuse(reason: string): never {
  throw new Error(`Invalid pathToQwenExecutable: ${reason}`);
}

function programFile(name: string): string {
  return process.platform === 'win32' && !extname(name) ? `${name}.exe` : name;
}
