import type { CommandEffect, Effect } from '../protocol/effects.js';
import type { ToolDeclaration } from '../protocol/tools.js';
import type { SandboxFacts } from './decide-sandbox.js';
import type { CommandFacts } from './shell/facts.js';

export interface Proposal {
  tool: ToolDeclaration;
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
