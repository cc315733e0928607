// The words and icons of a tool call's card.

import type { Call } from '../../src/app/transcript/view.js';
import type { ToolDetail } from '../../src/protocol/details.js';
import { visibleText } from '../../src/protocol/visible-text.js';
import { lineCountsText } from '../format.js';

interface ToolLook {
  icon: string;
  verb: string;
  /** The argument to show until the engine names the call's subject. */
  argument?: string;
  /** The panel does not know what its arguments mean, and so shows them all. */
  foreign?: boolean;
  /** Its subject is words and not code, or a whole sentence that needs no verb. */
  wording?: 'words' | 'sentence';
}

const LOOKS = new Map<string, ToolLook>([
  ['read_file', { icon: 'file', verb: 'Read', argument: 'file_path' }],
  ['write_file', { icon: 'new-file', verb: 'Write', argument: 'file_path' }],
  ['edit', { icon: 'edit', verb: 'Edit', argument: 'file_path' }],
  ['list_directory', { icon: 'folder', verb: 'List', argument: 'path' }],
  ['glob', { icon: 'files', verb: 'Find', argument: 'pattern' }],
  ['grep_search', { icon: 'search', verb: 'Search', argument: 'pattern' }],
  ['run_shell_command', { icon: 'terminal', verb: 'Run', argument: 'command' }],
  ['background_command', { icon: 'server-process', verb: 'Background command', wording: 'sentence' }],
  ['web_fetch', { icon: 'globe', verb: 'Fetch', argument: 'url' }],
  ['skill', { icon: 'book', verb: 'Skill', argument: 'skill' }],
  ['code_navigate', { icon: 'references', verb: 'Look up', argument: 'symbol' }],
  ['rename_symbol', { icon: 'replace-all', verb: 'Rename', argument: 'symbol' }],
  ['agent', { icon: 'hubot', verb: 'Agent', argument: 'description', wording: 'words' }],
  ['todo_write', { icon: 'checklist', verb: 'To-do list', wording: 'words' }],
  ['exit_plan_mode', { icon: 'list-ordered', verb: 'Plan' }],
  ['ask_user_question', { icon: 'comment-discussion', verb: 'Ask', argument: 'question', wording: 'words' }],
]);

const MCP_NAME = /^mcp__(.+?)__(.+)$/;
const COMMAND_ENDINGS = { exited: 'ended', timed_out: 'timed out', stopped: 'stopped', background: 'in background' };

export function lookOf({ name }: Call): ToolLook {
  if (MCP_NAME.test(name)) return { icon: 'plug', verb: 'MCP', foreign: true };
  return LOOKS.get(name) ?? { icon: 'tools', verb: visibleText(name) || 'Tool', foreign: true };
}

export function subjectOf(call: Call): string {
  const { argument, verb } = lookOf(call);
  const foreseen = (): string =>
    argument ? stringArgument(call.arguments, argument) : (MCP_NAME.exec(call.name)?.slice(1).join(': ') ?? '');
  const subject = visibleText(call.subject ?? foreseen());
  return subject === verb ? '' : subject;
}

/** Finds a string in JSON that may be unfinished or malformed. */
function stringArgument(json: string, name: string): string {
  const literal = new RegExp(String.raw`"${name}"\s*:\s*("(?:[^"\\]|\\.){0,2000}")`).exec(json)?.[1];
  try {
    return literal ? JSON.parse(literal) : '';
  } catch {
    return '';
  }
}

/** A plan that was not approved is in no result, only in its call. */
export function planOf({ name, detail, state, arguments: json }: Call): string | undefined {
  if (detail?.kind === 'plan') return detail.plan;
  if (name !== 'exit_plan_mode' || state === 'writing') return undefined;
  try {
    const { plan } = JSON.parse(json);
    return typeof plan === 'string' ? plan : undefined;
  } catch {
    return undefined;
  }
}

/** The file that the subject opens. One that is only proposed does not exist yet. */
export function pathOf({ detail, state }: Call): string | undefined {
  if (detail?.kind === 'summary') return detail.path;
  const file = detail?.kind === 'diff' && detail.files.length === 1 ? detail.files[0] : undefined;
  return file?.created && state !== 'ok' ? undefined : file?.path;
}

export function summaryOf(detail: ToolDetail): string {
  switch (detail.kind) {
    case 'summary':
      return visibleText(detail.summary);
    case 'command':
      return detail.exitCode === null ? COMMAND_ENDINGS[detail.ending] : `exit ${detail.exitCode}`;
    case 'diff':
      return lineCountsText(detail.files);
    default:
      return '';
  }
}

/** A command that ran and failed is an ordinary result to the model, but must not look like success. */
export function shownStateOf({ state, detail }: Call): Call['state'] {
  const failed = detail?.kind === 'command' && (Boolean(detail.exitCode) || detail.ending === 'timed_out');
  return state === 'ok' && failed ? 'error' : state;
}
