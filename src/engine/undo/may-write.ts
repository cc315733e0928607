import { DIALECT } from '../../permissions/shell/script.js';
import type { CommandEffect, Effect } from '../../protocol/effects.js';

/** Whether a call could change files that its effects do not name. */
export async function mayWrite(effects: readonly Effect[], folders: readonly string[]): Promise<boolean> {
  for (const effect of effects) {
    if (effect.kind === 'external' && !effect.readOnly) return true;
    if (effect.kind === 'command' && !(await onlyReads(effect, folders).catch(() => false))) return true;
  }
  return false;
}

async function onlyReads(command: CommandEffect, folders: readonly string[]): Promise<boolean> {
  const { commandFacts } = await import('../../permissions/shell/facts.js');
  const { obstacle, parts, uses } = await commandFacts(command, { dialect: DIALECT, folders });
  const accesses = [...uses, ...parts.flatMap((part) => part.uses)].map(({ access }) => access);
  return !obstacle && parts.every(({ risk }) => !risk) && accesses.every((access) => access === 'read');
}
