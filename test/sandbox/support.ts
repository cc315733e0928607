import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, onTestFinished } from 'vitest';
import { Session } from '../../src/engine/session.js';
import { connectModel } from '../../src/models/connect.js';
import { Permissions } from '../../src/permissions/permissions.js';
import { Journal } from '../../src/store/journal.js';
import { BUILTIN_TOOLS } from '../../src/tools/builtin.js';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { ISOLATION } from '../../src/workspace/sandbox/bubblewrap.js';
import { Shell } from '../../src/workspace/shell/shell.js';
import { call, KEY, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';

const canStart = spawnSync('bwrap', [...ISOLATION, 'true']).status === 0;

export const withBubblewrap = describe.skipIf(!canStart && !(process.env.CI && process.platform === 'linux'));

/** A session with the sandbox on and a scratch home folder. Every question gets `chat.verdict`. */
export async function openChat(root, { home = scratchFolder(), env = {}, ...options } = {}) {
  const server = await modelServer();
  const data = join(home, 'data');
  const id = randomUUID();
  const shell = new Shell({ env: { ...process.env, HOME: home, ...env }, outputFolder: join(data, 'output', id) });
  const workspace = { folders: [root].flat(), files: new DiskFiles(), shell };
  const permissions = new Permissions(workspace, { mode: 'yolo', sandbox: true, undoable: true, ...options });
  const events = [];
  const session = new Session({
    model: () => connectModel({ baseUrl: server.url, apiKey: KEY }, 'scripted'),
    workspace,
    permissions,
    journal: new Journal(data, id, workspace.folders),
    tools: async () => BUILTIN_TOOLS,
    trusted: true,
    approver(requests) {
      chat.asked.push(...requests);
      return requests.map(async () => chat.verdict);
    },
    onEvent: (event) => events.push(event),
  });
  onTestFinished(() => session.close());
  const chat = {
    session,
    server,
    permissions,
    events,
    asked: [],
    verdict: { allow: false },
    notices: () => events.filter(({ type }) => type === 'notice').map(({ text }) => text),
    async use(tool, input) {
      server.script(call(tool, input), say('Done.'));
      await session.send({ text: 'Go.' });
      return events.findLast(({ type }) => type === 'tool_result');
    },
    run: (command, more) => chat.use('run_shell_command', { command, ...more }),
    /** Runs each as a script that the permissions do not read, and returns those that succeeded. */
    async succeeding(attempts) {
      const script = attempts.map((attempt, index) => `(${attempt}) >/dev/null 2>&1 && echo ok:${index}`).join('\n');
      const encoded = Buffer.from(`${script}\necho ran`).toString('base64');
      const { text, detail } = await chat.run(`echo ${encoded} | base64 -d > /tmp/try.sh; bash /tmp/try.sh`);
      if (!detail?.confined || !text.endsWith('ran')) throw new Error(`It did not run confined: ${text}`);
      return [...text.matchAll(/ok:(\d+)/g)].map(([, index]) => attempts[index]);
    },
  };
  return chat;
}
