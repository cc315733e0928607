import * as z from 'zod';
import { PERMISSION_MODES } from '../../protocol/modes.js';
import type { Control, ControlReply } from '../control.js';
import type { OpenSession } from './open-session.js';
import { SLASH_COMMANDS } from './slash-commands.js';

export interface Controlled extends OpenSession {
  mcpStatus(): ReturnType<OpenSession['mcp']['status']>;
}

type Handler = (target: Controlled, request: Control) => Promise<ControlReply>;

/** One entry serves a method of Query and the same request over stream-json. */
const HANDLERS: Record<string, Handler> = {
  async interrupt({ session }, { subtype }) {
    session.interrupt();
    return { subtype };
  },
  async set_permission_mode({ session }, request) {
    const mode = field(request, 'mode', z.enum(PERMISSION_MODES));
    session.permissions.setMode(mode);
    return { status: 'updated', mode };
  },
  async set_model({ models }, request) {
    models.id = field(request, 'model', z.string().trim().min(1));
    return { subtype: request.subtype, model: models.id };
  },
  undo: async ({ session }, request) => ({
    ...(await session.undo(undefined, { all: field(request, 'all', z.boolean().optional()) })),
  }),
  redo: async ({ session }) => ({ ...(await session.redo()) }),
  async supported_commands(_, { subtype }) {
    return { subtype, commands: [...SLASH_COMMANDS] };
  },
  async mcp_server_status({ mcp, mcpStatus }, { subtype }) {
    await mcp.settled();
    return { subtype, status: Object.fromEntries(mcpStatus().map(({ name, state }) => [name, state])) };
  },
};

export async function handleControl(target: Controlled, request: Control): Promise<ControlReply> {
  const handler = Object.hasOwn(HANDLERS, request.subtype) ? HANDLERS[request.subtype] : undefined;
  if (!handler) throw new Error(`Deckhand has no control request "${request.subtype}".`);
  return handler(target, request);
}

function field<T>(request: Control, name: string, schema: z.ZodType<T>): T {
  const result = schema.safeParse(request[name]);
  if (!result.success) throw new Error(`Invalid ${name}: ${result.error.issues[0]?.message}`);
  return result.data;
}
