import { checkOptions } from '../sdk/check-options.js';
import type { QueryOptions } from '../sdk/options.js';
import type { Flags } from './flags.js';
import { projectChats } from './project.js';

// No caller of query() stands behind the executable to choose this, and tools such as builds take minutes.
const MCP_REQUEST_MS = 600_000;

const EXCLUSIVE: [keyof Flags, keyof Flags][] = [
  ['yolo', 'approval-mode'],
  ['continue', 'resume'],
];

/** The options of query() that the flags stand for. */
export async function optionsFrom(flags: Flags): Promise<QueryOptions> {
  for (const [one, other] of EXCLUSIVE) {
    if (flags[one] && flags[other] !== undefined) throw new Error(`Give --${one} or --${other}, not both.`);
  }
  const { 'max-session-turns': turns, 'mcp-config': mcpConfig } = flags;
  return checkOptions({
    model: flags.model,
    authType: flags['auth-type'],
    effort: flags.effort,
    systemPrompt: systemPromptFrom(flags),
    permissionMode: flags.yolo ? 'yolo' : flags['approval-mode'],
    sandbox: flags.sandbox,
    checkpoints: !flags['no-checkpoints'],
    allowedTools: flags['allowed-tools'],
    excludeTools: flags['exclude-tools'],
    coreTools: flags['core-tools'],
    includeDirectories: [...(flags['include-directories'] ?? []), ...(flags['add-dir'] ?? [])],
    mcpServers: mcpConfig === undefined ? undefined : await (await import('./mcp-config.js')).readMcpConfig(mcpConfig),
    resume: flags.continue ? await latestChat() : flags.resume,
    forkSession: flags['fork-session'],
    sessionId: flags['session-id'],
    maxSessionTurns: turns === undefined ? undefined : Number(turns),
    timeout: { mcpRequest: MCP_REQUEST_MS },
    includePartialMessages: flags['include-partial-messages'],
    logLevel: flags.debug ? 'debug' : 'warn',
  });
}

function systemPromptFrom({
  'system-prompt': replace,
  'append-system-prompt': append,
}: Flags): QueryOptions['systemPrompt'] {
  if (replace === undefined) return { type: 'preset', preset: 'qwen_code', append };
  return append ? `${replace}\n\n${append}` : replace;
}

async function latestChat(): Promise<string> {
  const [latest] = await projectChats();
  if (!latest) throw new Error('This folder has no chat to continue.');
  return latest.id;
}
