import type { FileWork } from '../permissions/shell/file-work.js';
import { DIALECT } from '../permissions/shell/script.js';
import type { CommandEffect, Effect } from '../protocol/effects.js';

/** That of an MCP tool, of a command in the background, or of one that cannot be read. */
export const UNKNOWN_WORK: FileWork = {
  known: false,
  writes: [],
  reads: [],
  readsMore: true,
  mentioned: [],
  directories: [],
  emptiesStash: false,
};

/** What a call may do to files that its effects do not name. Undefined if it changes none. */
export async function workOf(effects: readonly Effect[], folders: readonly string[]): Promise<FileWork | undefined> {
  if (effects.some((effect) => effect.kind === 'external' && !effect.readOnly)) return UNKNOWN_WORK;
  const [command, ...more] = effects.filter((effect) => effect.kind === 'command');
  if (more.length > 0) return UNKNOWN_WORK;
  return command && commandWork(command, folders).catch(() => UNKNOWN_WORK);
}

async function commandWork(command: CommandEffect, folders: readonly string[]): Promise<FileWork | undefined> {
  const { commandFacts } = await import('../permissions/shell/facts.js');
  const facts = await commandFacts(command, { dialect: DIALECT, folders });
  const { obstacle, parts, uses } = facts;
  const accesses = [...uses, ...parts.flatMap((part) => part.uses)].map(({ access }) => access);
  if (!obstacle && parts.every(({ risk }) => !risk) && accesses.every((access) => access === 'read')) return undefined;
  const { fileWork } = await import('../permissions/shell/file-work.js');
  return fileWork(facts, DIALECT);
}
