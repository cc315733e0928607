import * as z from 'zod';
import type { Tool } from '../tools/tool.js';
import { outputOf } from './call-result.js';
import { isSdkMcpServerConfig } from './config-types.js';
import type { Server } from './server.js';
import type { ListedTool } from './tool-list.js';
import { offeredName } from './tool-name.js';

type Input = Record<string, unknown>;

/** In the order of the servers, then by name, so that the same tools give the same request. */
export function toolsOf(servers: readonly Server[]): Tool[] {
  const serverNames = servers.map(({ name }) => name);
  const tools = new Map<string, Tool>();
  for (const server of servers) {
    for (const listed of server.tools) {
      const name = offeredName(server.name, listed.name, serverNames);
      if (!tools.has(name)) tools.set(name, toolOf(name, listed, server));
    }
  }
  return [...tools.values()];
}

function toolOf(name: string, listed: ListedTool, server: Server): Tool<Input> {
  const { config } = server;
  const inProcess = isSdkMcpServerConfig(config);
  const trusted = inProcess || config.trust === true;
  // An outside server's word for this is not enough.
  const readOnly = inProcess && listed.readOnlyHint;
  return {
    name,
    description: listed.description,
    kind: readOnly ? 'read' : 'act',
    schema: z.looseObject({}),
    accepts: listed.accepts,
    parameters: listed.parameters,
    prepare: async (input) => ({
      subject: `${server.name}: ${listed.name}`,
      effects: [{ kind: 'external', tool: name, server: server.name, input, trusted, readOnly }],
      async run({ signal }) {
        try {
          return outputOf(await server.call(listed.name, input, signal));
        } catch (error) {
          if (!signal.aborted) throw error;
          return { text: 'Stopped by the user. The call may have had its effect.', status: 'cancelled' };
        }
      },
    }),
  };
}
