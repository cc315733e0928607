import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { Session } from '../../src/engine/session.js';
import { connectModel } from '../../src/models/connect.js';
import { Permissions } from '../../src/permissions/permissions.js';
import { Journal } from '../../src/store/journal.js';
import { BUILTIN_TOOLS } from '../../src/tools/builtin.js';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { Search } from '../../src/workspace/search/search.js';
import { Shell } from '../../src/workspace/shell/shell.js';
import { KEY } from './model-server.js';
import { scratchFolder } from './scratch.js';

/** The engine with the test as its host. Each list of requests lands in `asked`, with an `answer` on each request. */
export function openSession(
  server,
  cwd,
  { mode = 'default', home = scratchFolder(), id = randomUUID(), ...options } = {},
) {
  const workspace = {
    folders: [cwd].flat(),
    files: new DiskFiles(),
    search: new Search(async () => (await import('@vscode/ripgrep')).rgPath),
    shell: new Shell({ env: process.env, outputFolder: scratchFolder() }),
  };
  const events = [];
  const asked = [];
  const models = {};
  const permissions = new Permissions(workspace, { mode });
  const journal = new Journal(home, id, workspace.folders);
  const session = new Session({
    model: (name = 'scripted') => (models[name] ??= connectModel({ baseUrl: server.url, apiKey: KEY }, name)),
    workspace,
    permissions,
    journal,
    tools: async () => [...BUILTIN_TOOLS, ...(options.moreTools?.(permissions) ?? [])],
    trusted: true,
    approver(requests) {
      const list = [];
      asked.push(list);
      return requests.map((request) => new Promise((answer) => list.push({ ...request, answer })));
    },
    onEvent: (event) => events.push(event),
    ...options,
  });
  onTestFinished(() => session.close());
  const ofType = (type) => events.filter((event) => event.type === type);
  return { session, journal, events, asked, home, id, ofType, send: (text) => session.send({ text }) };
}
