import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { homeFolder, outputFolder } from '../store/home.js';
import { DiskFiles } from '../workspace/files/disk-files.js';
import { Search } from '../workspace/search/search.js';
import { Shell } from '../workspace/shell/shell.js';
import type { Workspace } from '../workspace/workspace.js';

/** Commands get `env` as it is. */
export function diskWorkspace(
  cwd: string,
  env: NodeJS.ProcessEnv,
  sessionId: string,
  moreFolders: readonly string[] = [],
): Workspace {
  const folders = [
    realFolder(cwd, 'cwd'),
    ...moreFolders.map((path) => realFolder(resolve(cwd, path), 'includeDirectories')),
  ];
  return {
    folders: [...new Set(folders)],
    files: new DiskFiles(),
    search: new Search(async () => (await import('@vscode/ripgrep')).rgPath),
    shell: new Shell({ env, outputFolder: outputFolder(homeFolder(env), sessionId) }),
  };
}

export function realFolder(path: string, option: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`Invalid ${option}: ${path} is not a folder.`);
  return realpathSync.native(path);
}
