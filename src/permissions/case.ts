import type { CommandEffect, Effect } from '../protocol/effects.js';
import type { SandboxFacts } from './decide-sandbox.js';
import type { CommandFacts } from './shell/facts.js';

export interface Proposal {
  tool: string;
  /** The tool exists to change files, whatever this call's effects turn out to be. */
  edits: boolean;
  effects: readonly Effect[];
  /** The absolute path that the call named, before links were followed. */
  alias?: string | undefined;
}

/** A proposal, and what was found out about its commands. Only yolo runs a command that has no facts unasked. */
export interface Case extends Proposal {
  commands: ReadonlyMap<CommandEffect, CommandFacts>;
  /** Has the commands for which the sandbox takes the place of the question. */
  sandboxed: ReadonlyMap<CommandEffect, SandboxFacts>;
}
