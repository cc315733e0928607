import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe } from 'vitest';
import { ISOLATION } from '../../../src/workspace/sandbox/bubblewrap.js';
import { call, modelServer, say } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { openSession } from '../../support/session.js';

const canStart = spawnSync('bwrap', [...ISOLATION, 'true']).status === 0;

export const withBubblewrap = describe.skipIf(!canStart && !(process.env.CI && process.platform === 'linux'));

/** A session with the sandbox on and a scratch home folder. Every question gets `chat.verdict`. */
export async function openChat(root, options = {}) {
  const { home = scratchFolder(), env = {}, mode = 'yolo', undoable = true, ...rules } = options;
  const server = await modelServer();
  const { session, events } = openSession(server, root, {
    home: join(home, 'data'),
    env: { ...process.env, HOME: home, ...env },
    settings: { mode, sandbox: true },
    checkpoints: undoable,
    rules,
    approver(requests) {
      chat.asked.push(...requests);
      return requests.map(async () => chat.verdict);
    },
  });
  const chat = {
    session,
    server,
    events,
    asked: [],
    verdict: { allow: false },
    notices: () => events.filter(({ type }) => type === 'notice').map(({ text }) => text),
    async use(tool, input) {
      server.script(call(tool, input), say('Done.'));
      await session.prompt({ text: 'Go.' });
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
