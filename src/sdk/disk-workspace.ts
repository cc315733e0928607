import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { MIN_SECRET_LENGTH } from '../permissions/secret-values.js';
import { withoutModelKeys } from '../permissions/secrets.js';
import { homeFolder, outputFolder } from '../store/home.js';
import { DiskFiles } from '../workspace/files/disk-files.js';
import { Search } from '../workspace/search/search.js';
import { Shell } from '../workspace/shell/shell.js';
import type { Workspace } from '../workspace/workspace.js';

// A shorter key may be a word that a local server takes, such as "lm-studio", which is also part of its users' PATH.
const UNMISTAKABLE_KEY_LENGTH = 16;

/** The environment for commands and MCP servers: without a variable that holds one of these keys, or a usual one. */
export function withoutKeys(env: NodeJS.ProcessEnv, keys: readonly string[]): NodeJS.ProcessEnv {
  const secret = [...keys, env.OPENAI_API_KEY, env.ANTHROPIC_API_KEY]
    .map((key = '') => key.trim())
    .filter((key) => key.length >= MIN_SECRET_LENGTH);
  const holdsKey = (value: string): boolean =>
    secret.some((key) => (key.length < UNMISTAKABLE_KEY_LENGTH ? value.trim() === key : value.includes(key)));
  return Object.fromEntries(Object.entries(withoutModelKeys(env)).filter(([, value = '']) => !holdsKey(value)));
}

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
