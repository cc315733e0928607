import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { externalConfig } from '../../mcp/config.js';
import type { CLIMcpServerConfig } from '../../mcp/config-types.js';
import { readProjectServers } from '../../mcp/project-config.js';
import type { ProjectServer } from '../../mcp/project-server.js';
import { messageOf } from '../../protocol/failure.js';
import { workspaceFolders } from '../workspace/documents.js';

export const SETTING = 'deckhand.mcpServers';

export interface Sources {
  own: Record<string, CLIMcpServerConfig>;
  project: ProjectServer[];
  problems: string[];
}

/** The servers that the user's settings and the project's files name now. The first to have a name keeps it. */
export async function readSources(): Promise<Sources> {
  // Even the user's own `npx` would run the code of an untrusted folder, if started there.
  const folders = vscode.workspace.isTrusted ? workspaceFolders() : [];
  const sources: Sources = { own: {}, project: [], problems: [] };
  const setting = vscode.workspace.getConfiguration().inspect<object>(SETTING)?.globalValue;
  for (const [name, entry] of Object.entries(setting ?? {})) {
    try {
      const config = externalConfig(entry);
      const cwd = resolve(folders[0] ?? homedir(), config.cwd ?? '');
      sources.own[name] = config.command ? { ...config, cwd } : config;
    } catch (error) {
      sources.problems.push(`The setting ${SETTING}, server "${name}": ${messageOf(error)}`);
    }
  }
  for (const { servers, problems } of await Promise.all(folders.map(readProjectServers))) {
    sources.problems.push(...problems);
    for (const server of servers) {
      const { name, folder, file } = server;
      const namesake = sources.project.find((other) => other.name === name);
      // Projects often list one server in both files, for different programs.
      if (namesake?.folder === folder) continue;
      if (!namesake && !Object.hasOwn(sources.own, name)) sources.project.push(server);
      else sources.problems.push(`${resolve(folder, file)}, server "${name}": not used, as another has that name.`);
    }
  }
  return sources;
}
