// Never run: it is type-checked against the published types, as a program written for the Qwen Code SDK would be.
import {
  AbortError,
  type CanUseTool,
  createSdkMcpServer,
  isAbortError,
  isSDKAssistantMessage,
  isSDKPartialAssistantMessage,
  isSDKResultMessage,
  type McpServerConfig,
  type PermissionMode,
  type Query,
  type QueryOptions,
  query,
  type SDKMessage,
  type SDKUserMessage,
  type SubagentConfig,
  tool,
} from 'deckhand';

const lines: unknown[] = [];

const canUseTool: CanUseTool = async (name, input, { signal, suggestions }) => {
  lines.push(signal.aborted, suggestions?.[0]?.label);
  return name === 'edit' ? { behavior: 'allow', updatedInput: input } : { behavior: 'deny', message: 'Edits only.' };
};

const clock = tool('now', 'Tells the time.', {}, async () => ({ content: [{ type: 'text', text: 'noon' }] }));
const notes: McpServerConfig = { command: 'node', args: ['notes.js'], env: { LEVEL: '1' } };
const reviewer: SubagentConfig = {
  name: 'reviewer',
  description: 'Reviews.',
  systemPrompt: 'Review.',
  level: 'session',
  tools: ['read_file'],
};
const permissionMode: PermissionMode = 'plan';

const options: QueryOptions = {
  cwd: '.',
  model: 'small',
  pathToQwenExecutable: 'deckhand',
  permissionMode,
  canUseTool,
  allowedTools: ['ShellTool(ls)'],
  excludeTools: ['web_fetch'],
  coreTools: ['edit'],
  mcpServers: { notes, clock: createSdkMcpServer({ name: 'clock', tools: [clock] }) },
  abortController: new AbortController(),
  maxSessionTurns: 5,
  sessionId: crypto.randomUUID(),
  resume: undefined,
  env: { NAME: 'value' },
  debug: false,
  logLevel: 'warn',
  stderr: (line) => lines.push(line.trim()),
  authType: 'openai',
  includePartialMessages: true,
  agents: [reviewer],
  timeout: { canUseTool: 1, mcpRequest: 2, controlRequest: 3, streamClose: 4 },
};

async function* script(session_id: string): AsyncIterable<SDKUserMessage> {
  yield { type: 'user', session_id, message: { role: 'user', content: 'Tidy up.' }, parent_tool_use_id: null };
}

const q: Query = query({ prompt: '', options });
const stream: AsyncIterable<SDKMessage> = query({ prompt: script('any') });
const sent: Promise<void> = q.streamInput(script(q.getSessionId()));
q.endInput();
const facts: (Record<string, unknown> | null)[] = [await q.supportedCommands(), await q.mcpServerStatus()];

try {
  for await (const message of q) {
    if (message.type === 'assistant') lines.push(message.message.content);
    if (message.type === 'system') lines.push(message.tools.length);
    if (isSDKAssistantMessage(message)) {
      for (const block of message.message.content) lines.push(block.type === 'text' ? block.text : block.type);
      await Promise.all([q.setPermissionMode('auto-edit'), q.setModel('large'), q.interrupt()]);
    }
    if (isSDKPartialAssistantMessage(message) && message.event.type === 'content_block_delta')
      lines.push(message.event.delta.type);
    if (isSDKResultMessage(message)) {
      lines.push(message.duration_ms + message.usage.input_tokens + message.usage.output_tokens);
      lines.push(message.is_error ? message.error.message : message.result.trim());
      // @ts-expect-error: only a success has a result
      lines.push(message.result);
    }
  }
} catch (error) {
  lines.push(isAbortError(error) && error.message, error instanceof AbortError);
}
if (!q.isClosed()) await q.close();
// @ts-expect-error: no such mode
lines.push(stream, sent, facts, query({ prompt: '', options: { permissionMode: 'bold' } }));
