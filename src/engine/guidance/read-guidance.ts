import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../../workspace/files/real-path.js';
import { isInside } from '../../workspace/paths.js';
import { isSecretsFile } from '../../workspace/secret-files.js';
import type { Workspace } from '../../workspace/workspace.js';

const MAX_CHARS = 200_000;
const MAX_FOLDERS = 2000;

export class TooLongError extends Error {}

/** Where guidance for the model comes from: the user's own data folder, and the project if it is trusted. */
export interface GuidanceSource {
  workspace: Pick<Workspace, 'files' | 'folders'>;
  home: string;
  trusted: boolean;
  /** Tells the user of a file that is left out. */
  warn(text: string): void;
}

/** The text of an instruction, skill or command file. A project's file must lie in `project`, whatever it links to. */
export async function readGuidance(
  path: string,
  project: string | undefined,
  { workspace: { files } }: GuidanceSource,
): Promise<string> {
  const realPath = await files.realPath(path);
  // A cloned project must not be able to send any file of this computer to the model.
  if (project !== undefined && (!isInside(project, realPath) || isSecretsFile(realPath))) {
    throw new Error('it links to a file outside the project, or to secrets.');
  }
  const text = (await files.read(realPath))?.replace(/\r\n?/g, '\n').trim();
  if (text === undefined) throw new Error('it links to a file that does not exist.');
  if (text.length > MAX_CHARS)
    throw new TooLongError(`it is longer than ${MAX_CHARS.toLocaleString('en')} characters.`);
  return text;
}

/** The names in a folder, sorted. A folder that is missing or unreadable has none. */
export function namesIn(folder: string): string[] {
  return entriesOf(folder)
    .map(({ name }) => name)
    .sort();
}

/** `top` and the folders below it, the shallowest first. Links are followed, each folder once. */
export function foldersFrom(
  top: string,
  { warn }: GuidanceSource,
  isLeaf: (names: string[], folder: string) => boolean = () => false,
): { folder: string; names: string[] }[] {
  const found = new Map<string, { folder: string; names: string[] }>();
  const queue = [top];
  for (const folder of queue) {
    const entries = entriesOf(folder);
    if (entries.length === 0 || found.has(realpathSync(folder))) continue;
    if (found.size === MAX_FOLDERS) {
      warn(`${top} has more than ${MAX_FOLDERS.toLocaleString('en')} folders. The others were left out.`);
      break;
    }
    const names = entries.map(({ name }) => name).sort();
    found.set(realpathSync(folder), { folder, names });
    if (isLeaf(names, folder)) continue;
    const below = entries.filter((entry) => !entry.isFile() && !['.git', 'node_modules'].includes(entry.name));
    queue.push(...below.map(({ name }) => join(folder, name)).sort());
  }
  return [...found.values()];
}
