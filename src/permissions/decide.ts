import type { CommandEffect, Effect } from '../protocol/effects.js';
import { commandConcerns, commandExclusion, exclusionDoubt, whyNotReadOnly } from './decide-command.js';
import { guardConcern, isNamedByRule, pathExclusion } from './decide-path.js';
import { fitsSandbox, leavingConcern, type SandboxFacts, sandboxConcerns } from './decide-sandbox.js';
import { holdsSecrets, type PathUse } from './guards.js';
import { ruleForPath } from './path-rules.js';
import { type Concern, grantKey, hostOf, type Policy, type ToolLimits } from './policy.js';
import { checkRule, coversTool, coversUrl, SHELL_TOOL } from './rules.js';
import type { CommandFacts } from './shell/facts.js';
import { isBuiltinTool } from './tool-names.js';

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
  sandboxed?: ReadonlyMap<CommandEffect, SandboxFacts>;
}

/** `showsSecrets`: the call only reads, and the user agreed to its secrets files, or is now asked to. */
export type Decision =
  /** `confined`: only in the sandbox. */
  | { action: 'allow'; showsSecrets: boolean; confined?: true }
  /** `rules` are the narrowest that would allow this call from now on. */
  | { action: 'ask'; reason: string; rules: string[]; showsSecrets: boolean }
  | { action: 'deny'; reason: string };

const MAX_REASONS = 3;
const LISTERS = ['glob', 'list_directory'];

/** The one decision on a tool call. The strictest of its effects counts. */
export function decide(policy: Policy, call: Case): Decision {
  const denial = toolExclusion(policy, call.tool) ?? effectExclusion(policy, call) ?? planBlock(policy, call);
  if (denial) return { action: 'deny', reason: denial };
  const concerns = call.effects.flatMap((effect) => concernsAbout(effect, policy, call));
  const showsSecrets = readsAgreedSecrets(policy, call);
  if (concerns.length === 0 && isConfined(policy, call))
    return { action: 'allow', showsSecrets: false, confined: true };
  if (concerns.length === 0) return { action: 'allow', showsSecrets };
  const reasons = [...new Set(concerns.map(({ reason }) => reason))];
  const more = reasons.length > MAX_REASONS ? ` (And ${reasons.length - MAX_REASONS} more.)` : '';
  const rules = concerns.flatMap(({ rule }) => (rule && !checkRule(rule) ? [rule] : []));
  return {
    action: 'ask',
    reason: reasons.slice(0, MAX_REASONS).join(' ') + more,
    rules: rules.length === concerns.length ? [...new Set(rules)] : [],
    showsSecrets,
  };
}

/** Why no call of this tool may run, if none may. */
export function toolExclusion({ exclude, coreTools }: ToolLimits, tool: string): string | undefined {
  const rule = exclude.find((rule) => rule.kind === 'tool' && coversTool(rule, tool));
  if (rule) return `Permission denied: ${tool} is excluded by the rule ${rule.text}.`;
  const listed = coreTools?.includes(tool) || (tool === 'background_command' && coreTools?.includes(SHELL_TOOL));
  return coreTools && !listed && isBuiltinTool(tool)
    ? `Permission denied: ${tool} is not among the tools of this session.`
    : undefined;
}

function effectExclusion(policy: Policy, call: Case): string | undefined {
  if (policy.exclude.length === 0) return undefined;
  const why = call.effects.map((effect) => exclusionOf(effect, policy, call)).find(Boolean);
  return why && `Permission denied: ${why} Do not try it another way.`;
}

function exclusionOf(effect: Effect, policy: Policy, { tool, alias, commands }: Case): string | undefined {
  if (effect.kind === 'read' || effect.kind === 'write') {
    const excluded = (access: PathUse['access']): string | undefined =>
      pathExclusion(policy, tool, { access, path: effect.path, alias });
    // Whether an edit fits tells what a file holds.
    return excluded(effect.kind) ?? (effect.kind === 'write' && effect.before !== null ? excluded('read') : undefined);
  }
  if (effect.kind === 'fetch') {
    const rule = policy.exclude.find((rule) => coversUrl(rule, effect.url));
    return rule && `${hostOf(effect.url)} is excluded by the rule ${rule.text}.`;
  }
  if (effect.kind === 'external') {
    const rule = policy.exclude.find((rule) => rule.kind === 'tool' && coversTool(rule, tool, effect.server));
    return rule && `${tool} is excluded by the rule ${rule.text}.`;
  }
  const facts = effect.kind === 'command' ? commands.get(effect) : undefined;
  return facts && commandExclusion(policy, facts);
}

function planBlock({ mode }: Policy, { edits, effects, commands }: Case): string | undefined {
  if (mode !== 'plan') return undefined;
  const block = (why = ''): string =>
    `Plan mode is on, so nothing may be changed. ${why && `${why} `}Describe your plan to the user instead.`;
  for (const effect of effects) {
    if (effect.kind === 'write' || (effect.kind === 'external' && !effect.readOnly)) return block();
    if (effect.kind !== 'command') continue;
    const facts = commands.get(effect);
    const why = facts && whyNotReadOnly(facts);
    if (!facts || why) return block(why);
  }
  return edits ? block() : undefined;
}

function isConfined({ grants }: Policy, { sandboxed = new Map() }: Case): boolean {
  return [...sandboxed].some(([effect, sandbox]) => fitsSandbox(sandbox) && !grants.has(grantKey(effect)));
}

function concernsAbout(effect: Effect, policy: Policy, { tool, alias, commands, sandboxed }: Case): Concern[] {
  if (effect.kind === 'plan') return [{ reason: 'The plan needs your approval.' }];
  if (effect.kind === 'questions') return [{ reason: 'Deckhand needs your answer to go on.' }];
  if (policy.grants.size > 0 && policy.grants.has(grantKey(effect))) return [];
  const facts = effect.kind === 'command' ? commands.get(effect) : undefined;
  const doubt = facts && exclusionDoubt(policy, facts);
  const leaving = effect.kind === 'command' && policy.sandbox ? leavingConcern(effect) : undefined;
  if (doubt || leaving) return [leaving, doubt].filter((concern) => concern !== undefined);
  const sandbox = effect.kind === 'command' ? sandboxed?.get(effect) : undefined;
  if (facts && sandbox) return sandboxConcerns(policy, facts, sandbox);
  if (policy.mode === 'yolo') return [];

  const server = effect.kind === 'external' ? effect.server : undefined;
  const toolAllowed = policy.allow.some((rule) => rule.kind === 'tool' && coversTool(rule, tool, server));
  switch (effect.kind) {
    case 'command':
      return facts ? commandConcerns(policy, facts, toolAllowed) : [{ reason: 'This command was not understood.' }];
    case 'fetch': {
      if (toolAllowed || policy.allow.some((rule) => coversUrl(rule, effect.url))) return [];
      const host = hostOf(effect.url);
      return [{ reason: `This sends a request to ${host}.`, rule: `WebFetch(domain:${host})` }];
    }
    case 'external': {
      if (toolAllowed || effect.trusted) return [];
      const what = server === undefined ? tool : `${tool}, a tool of the MCP server ${server},`;
      return [{ reason: `Deckhand cannot tell what ${what} does.`, rule: tool }];
    }
    default: {
      const use = { access: effect.kind, path: effect.path, alias, namesOnly: LISTERS.includes(tool) };
      const guard = guardConcern(policy, tool, use);
      if (guard) return [guard];
      if (effect.kind === 'read' || policy.mode === 'auto-edit') return [];
      if (toolAllowed || isNamedByRule(policy, tool, use)) return [];
      const reason = 'Edits need your approval in this mode.';
      return [{ reason, rule: ruleForPath('write', effect.path, policy.folders) }];
    }
  }
}

function readsAgreedSecrets(policy: Policy, { tool, alias, effects, commands }: Case): boolean {
  // In the other modes such a read gets past its guard only with the user's word.
  const needsRule = policy.mode === 'yolo';
  if (needsRule && policy.allow.length === 0) return false;
  const uses: PathUse[] = [];
  for (const effect of effects) {
    const facts = effect.kind === 'command' ? commands.get(effect) : undefined;
    if (effect.kind === 'read')
      uses.push({ access: 'read', path: effect.path, alias, namesOnly: LISTERS.includes(tool) });
    else if (facts && !whyNotReadOnly(facts)) uses.push(...facts.uses, ...facts.parts.flatMap((part) => part.uses));
    else return false;
  }
  const secret = uses.filter((use) => holdsSecrets(use) && !use.inPassing);
  return secret.length > 0 && (!needsRule || secret.every((use) => isNamedByRule(policy, tool, use)));
}
