import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import { mcpServerSchema } from '../mcp/config.js';
import type { McpServerConfig } from '../mcp/config-types.js';
import { parseMcpFile } from '../mcp/project-config.js';
import { expandAll } from '../mcp/variables.js';
import { messageOf } from '../protocol/failure.js';
import { decodeText } from './stdio.js';

const MAX_FILE_MB = 10;

type Servers = Record<string, unknown>;

/** The servers of `--mcp-config`, which is JSON or the name of a file. */
export async function readMcpConfig(source: string): Promise<Record<string, McpServerConfig>> {
  try {
    if (source.trim().startsWith('{')) return checked(serversIn(source));
    const bytes = await buffer(createReadStream(source, { end: MAX_FILE_MB * 2 ** 20 }));
    if (bytes.length > MAX_FILE_MB * 2 ** 20) throw new Error(`${source} is larger than ${MAX_FILE_MB} MB.`);
    return checked(withVariables(serversIn(await decodeText(source, bytes))));
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new Error(`--mcp-config: ${isMissing ? `there is no file ${source}.` : messageOf(error)}`);
  }
}

function checked(mcpServers: Servers): Record<string, McpServerConfig> {
  const { data, error } = z.record(z.string().min(1), mcpServerSchema).safeParse(mcpServers);
  if (data) return data;
  throw new Error(
    error.issues.map(({ path, message }) => `${['mcpServers', ...path].join('.')}: ${message}`).join('; '),
  );
}

function serversIn(text: string): Servers {
  const servers = parseMcpFile(text).mcpServers;
  if (!servers || typeof servers !== 'object' || Array.isArray(servers))
    throw new Error('expected { "mcpServers": { … } }.');
  return Object.fromEntries(Object.entries(servers).map(([name, entry]) => [name, withoutType(entry)]));
}

/** Servers' manuals name the transport in `type`, where our shape says it by the field of the address. */
function withoutType(entry: unknown): unknown {
  const { type, url, ...rest } = Object(entry);
  if (type === undefined) return entry;
  const transport = String(type).trim().toLowerCase();
  if (transport === 'http' || transport === 'streamable-http') return { httpUrl: url, ...rest };
  if (transport === 'stdio' || transport === 'sse') return { url, ...rest };
  throw new Error(`"type" must be stdio, http or sse, not ${JSON.stringify(type)}.`);
}

/** As in a project's .mcp.json, where variables keep secrets out of the file. */
function withVariables(servers: Servers): Servers {
  return expandAll(servers, {
    dialect: 'portable',
    folder: process.cwd(),
    env: (name) => process.env[name],
    input(_, written) {
      throw new Error(`${written} can be asked for only in the editor. Name an environment variable.`);
    },
  });
}
