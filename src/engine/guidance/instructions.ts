import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../protocol/failure.js';
import { displayPath } from '../../workspace/paths.js';
import { type GuidanceSource, namesIn, readGuidance, TooLongError } from './read-guidance.js';

const NAMES = ['agents.md', 'claude.md', 'qwen.md'];

export interface InstructionFile {
  label: string;
  text: string;
}

/** The user's own instructions, then those of each workspace folder and the folders above it in its repository. */
export async function readInstructions(source: GuidanceSource): Promise<InstructionFile[]> {
  const files = await instructionsIn(source.home, undefined, source);
  for (const folder of source.trusted ? source.workspace.folders : []) {
    const chain = foldersFromRepositoryRoot(folder);
    for (const step of chain) files.push(...(await instructionsIn(step, chain[0], source)));
  }
  return distinct(files);
}

export function isInstructionFile(path: string): boolean {
  return NAMES.includes(basename(path).toLowerCase());
}

export async function instructionsIn(
  folder: string,
  project: string | undefined,
  source: GuidanceSource,
): Promise<InstructionFile[]> {
  const names = namesIn(folder);
  const files: InstructionFile[] = [];
  for (const name of NAMES.flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted))) {
    const label = displayPath(source.workspace.folders, join(folder, name));
    try {
      files.push({ label, text: await readGuidance(join(folder, name), project, source) });
    } catch (error) {
      source.warn(`${label} was left out: ${messageOf(error)}`);
      if (error instanceof TooLongError) files.push({ label, text: `(Too long to show. Search and read ${label}.)` });
    }
  }
  return distinct(files);
}

/** Projects often keep one text under several of these names. */
function distinct(files: InstructionFile[]): InstructionFile[] {
  return files.filter(({ text }, index) => text !== '' && files.findIndex((file) => file.text === text) === index);
}

function foldersFromRepositoryRoot(folder: string): string[] {
  const chain = [folder];
  for (let current = folder; !existsSync(join(current, '.git')); ) {
    if (dirname(current) === current) return [folder];
    current = dirname(current);
    chain.unshift(current);
  }
  return chain;
}
