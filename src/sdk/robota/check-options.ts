// Each check throws an error that names the option at fault.
import * as z from 'zod';
import { EFFORTS } from '../../models/model.js';
import { callback, parseOptions, rules, text } from '../option-schemas.js';

export function checkQueryOptions(options: unknown): void {
  checkCommon(options, { permissionHandler: callback(), onTextDelta: callback() });
}

export function checkSessionOptions(options: unknown): void {
  const { forkSession, resumeSessionId } = checkCommon(options, {
    systemPrompt: text(),
    appendSystemPrompt: z.string(),
    resumeSessionId: z.guid('expected an id from getSessionId()'),
    forkSession: z.boolean(),
    sessionName: z.string(),
    sessionStore: unsupported('Every session is saved. Pass its getSessionId() as resumeSessionId.'),
    permissionHandler: unsupported('Listen to permission_request and call resolvePermission().'),
    onTextDelta: unsupported('Listen to text_delta.'),
  });
  if (forkSession && !resumeSessionId) throw new Error('Invalid forkSession: it needs resumeSessionId');
}

export function checkAnthropicOptions(options: unknown): void {
  checkProvider(options, { effort: z.enum(EFFORTS) });
}

export function checkOpenAIOptions(options: unknown): void {
  checkProvider(options, {
    apiSurface: z.enum(['chat-completions', 'responses']),
    responseFormat: z.enum(['text', 'json_object']),
    reasoning: z.strictObject({ effort: z.enum(EFFORTS).optional() }),
    includeStreamUsage: z.literal(true, 'only true is supported'),
    strictTools: z.literal(false, 'only false is supported'),
    store: z.literal(false, 'only false is supported'),
    organization: unsupported('Pass a client that has it.'),
    jsonSchema: unsupported('Use responseFormat: "json_object".'),
  });
}

export function checkChatOptions(options: unknown): void {
  const schema = z.object({
    model: z.string('expected the name of a model').min(1),
    effort: z.enum(EFFORTS).optional(),
    toolChoice: z.enum(['auto', 'none'], 'only auto and none are supported').optional(),
    responseFormat: responseFormat().optional(),
  });
  parseOptions(schema, options);
}

function checkCommon(options: unknown, more: z.ZodRawShape): Record<string, unknown> {
  const optional = z.strictObject({
    cwd: text(),
    model: text(),
    permissionMode: z.enum(['plan', 'default', 'acceptEdits', 'bypassPermissions'], {
      error: ({ input }) => `"${input}" is not supported. Use plan, default, acceptEdits or bypassPermissions.`,
    }),
    allowedTools: rules(),
    deniedTools: rules(),
    sandbox: z.boolean(),
    maxTurns: z.int().positive(),
    projectAccess: z.object({ status: z.enum(['trusted', 'restricted']) }),
    additionalTools: z.array(functionTool()),
    responseFormat: responseFormat(),
    userSettingsSources: unsupported('Settings come from settings.json in DECKHAND_HOME or ~/.deckhand.'),
    ...more,
  });
  const provider = z.object({ chat: callback() }, 'expected an object with a chat() method');
  return parseOptions(optional.partial().extend({ provider }), options);
}

function checkProvider(options: unknown, more: z.ZodRawShape): void {
  const schema = z.strictObject({
    apiKey: z.string(),
    baseURL: text(),
    timeout: z.number().positive(),
    client: z.object({}),
    defaultModel: text(),
    maxTokens: z.int().positive(),
    executor: unsupported('Pass apiKey or client.'),
    ...more,
  });
  parseOptions(schema.partial(), options);
}

function functionTool(): z.ZodType {
  const schema = z.object({
    name: z.string().regex(/^[\w-]{1,64}$/, 'expected 1 to 64 letters, digits, "_" or "-"'),
    description: z.string(),
    parameters: z.object({ type: z.literal('object') }),
  });
  return z.object({ schema, execute: callback() });
}

function responseFormat(): z.ZodType {
  return z.strictObject({ type: z.enum(['text', 'json_object']) });
}

/** An option that Robota has and that cannot be honoured. */
function unsupported(instead: string): z.ZodType {
  return z.never(`not supported. ${instead}`);
}
