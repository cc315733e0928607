// A project's own MCP files. Reading them starts nothing.

import { join } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { checkJsonLimits } from '../models/exact-json.js';
import { messageOf } from '../protocol/failure.js';
import { isPlaceholder } from '../workspace/sandbox/placeholders.js';
import { parseOrExplain } from './config.js';
import type { CLIMcpServerConfig } from './config-types.js';
import { type ProjectServer, readEntry, readText } from './project-server.js';
import type { Dialect } from './variables.js';

const FILES: { file: string; key: string; dialect: Dialect }[] = [
  { file: '.vscode/mcp.json', key: 'servers', dialect: 'vscode' },
  { file: '.mcp.json', key: 'mcpServers', dialect: 'portable' },
];

export interface ProjectServers {
  servers: ProjectServer[];
  problems: string[];
}

export async function readProjectServers(folder: string): Promise<ProjectServers> {
  const found: ProjectServers = { servers: [], problems: [] };
  for (const { file, key, dialect } of FILES) {
    const path = join(folder, file);
    if (isPlaceholder(path)) continue;
    try {
      const data = parseMcpFile((await readText(path)) ?? '');
      const other = FILES.find((format) => format.key !== key && format.key in data);
      if (other && !(key in data)) throw new Error(`its servers belong under "${key}", not "${other.key}"`);
      const { [key]: entries } = parseOrExplain(z.object({ [key]: z.looseObject({}).default({}) }), data);
      for (const [name, entry] of Object.entries(entries ?? {})) {
        try {
          const server = await readEntry(entry, { name, folder, file }, dialect, data.inputs);
          if (!server) continue;
          found.servers.push(server);
          if ((entry as CLIMcpServerConfig).trust) {
            found.problems.push(`${path}, server "${name}": "trust" is ignored in a project's file.`);
          }
        } catch (error) {
          found.problems.push(`${path}, server "${name}": ${messageOf(error)}`);
        }
      }
    } catch (error) {
      found.problems.push(`${path}: ${messageOf(error)}`);
    }
  }
  return found;
}

export function parseMcpFile(text: string): Record<string, unknown> {
  checkJsonLimits(text);
  const errors: ParseError[] = [];
  const data: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return parseOrExplain(z.looseObject({}), data ?? {});
  const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
  throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
}
