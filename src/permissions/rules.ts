import { canonicalToolName, isMcpName } from './tool-names.js';
import { matchesWildcards } from './wildcards.js';

export const SHELL_TOOL = 'run_shell_command';

/** `Name` or `Name(pattern)`. */
export interface Rule {
  /** As it was written. */
  text: string;
  /** The name that the model sees. */
  tool: string;
  /** `tool`: every call of it. */
  kind: 'tool' | 'command' | 'path' | 'host';
  pattern: string;
}

const PATTERN_KINDS = new Map<string, Rule['kind']>([
  [SHELL_TOOL, 'command'],
  ['web_fetch', 'host'],
  ...['read_file', 'grep_search', 'glob', 'list_directory', 'edit', 'write_file'].map(
    (tool) => [tool, 'path'] as const,
  ),
]);

const WITHOUT_PATTERN = ['background_command', 'todo_write', 'agent', 'skill', 'exit_plan_mode', 'ask_user_question'];

const ALSO_COVERS = new Map([
  ['read_file', ['grep_search', 'glob', 'list_directory']],
  ['edit', ['write_file']],
  [SHELL_TOOL, ['background_command']],
]);

/** What is wrong with a rule, if anything is. */
export function checkRule(text: string): string | undefined {
  const rule = readRule(text);
  return typeof rule === 'string' ? rule : undefined;
}

/** The name of one of the caller's `ownTools`, such as `read`, means that tool and is no alias. */
export function parseRule(text: string, ownTools?: readonly string[]): Rule {
  const rule = readRule(text, ownTools);
  if (typeof rule === 'string') throw new Error(rule);
  return rule;
}

function readRule(text: string, ownTools: readonly string[] = []): Rule | string {
  const fault = (why: string): string => `The rule "${text}" is not valid: ${why}.`;
  const [, name, brackets] = /^([^\s(),]+)\s*(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (name === undefined) return fault('write one tool name, or a name and a pattern such as Bash(git status)');
  const tool = ownTools.includes(name) ? name : canonicalToolName(name);
  const pattern = brackets?.trim();
  const kind = PATTERN_KINDS.get(tool);
  if (pattern === '') return fault('its brackets are empty');
  if (pattern === undefined || (pattern === '*' && kind !== 'path')) return { text, tool, kind: 'tool', pattern: '' };
  if (kind === 'host') {
    const host = hostPattern(pattern);
    return host
      ? { text, tool, kind, pattern: host }
      : fault('it needs a host name, as in WebFetch(domain:example.org)');
  }
  if (WITHOUT_PATTERN.includes(tool) || isMcpName(tool)) return fault(`${name} takes no pattern`);
  // For any other tool, the pattern is matched against the paths that it reads or writes.
  return { text, tool, kind: kind ?? 'path', pattern };
}

function hostPattern(pattern: string): string | undefined {
  const name = pattern.replace(/^domain:\s*/i, '').replace(/^\*\./, '');
  return /^([^\s/:*@?#]+|\[[\da-f:]+\])(:\d+)?$/i.test(name) && URL.canParse(`http://${name}`)
    ? hostNameOf(new URL(`http://${name}`)) + (/:\d+$/.exec(name)?.[0] ?? '')
    : undefined;
}

function hostNameOf(url: URL): string {
  return url.hostname.replace(/\.$/, '');
}

/** A host covers its subdomains, and every port unless it names one. */
export function coversUrl({ kind, pattern }: Rule, address: string): boolean {
  if (kind !== 'host' || !URL.canParse(address)) return false;
  const url = new URL(address);
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return [hostNameOf(url), `${hostNameOf(url)}:${port}`].some((host) => `.${host}`.endsWith(`.${pattern}`));
}

/** `server` is that of an MCP tool, once it is known. */
export function coversTool(rule: Rule, tool: string, server?: string): boolean {
  if (rule.tool === tool || ALSO_COVERS.get(rule.tool)?.includes(tool)) return true;
  if (!isMcpName(rule.tool)) return false;
  const name = asToolName(rule.tool);
  // The tools of a server named `a__b` also start with `mcp__a__`.
  if (server !== undefined && !name.includes('*')) return name === asToolName(`mcp__${server}`) || name === tool;
  return matchesWildcards(name, tool) || (name.split('__').length === 2 && tool.startsWith(`${name}__`));
}

function asToolName(name: string): string {
  return name.replace(/[^\w*-]/g, '_');
}

/** A pattern matches a command alone or followed by more words. `git *` and `git:*` mean the same as `git`. */
export function coversCommand({ kind, pattern }: Rule, command: string): boolean {
  if (kind !== 'command') return false;
  const start = pattern.replace(/[ \t]+/g, ' ').replace(/[ :]\*$/, '');
  return matchesWildcards(start, command) || matchesWildcards(`${start} *`, command);
}
