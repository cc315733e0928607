import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readProjectServers } from '../../../src/mcp/project-config.js';
import { call, modelServer, say } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { openSession } from '../../support/session.js';
import { runTask } from '../../support/task.js';
import { openChat, withBubblewrap } from './support.js';

withBubblewrap("a background command's placeholders", () => {
  test('are not seen by undo, nor as MCP settings', async () => {
    const root = scratchFolder();
    const server = await modelServer(call('run_shell_command', { command: 'touch a; sleep 60 &' }), say('Done.'));
    const { session, send } = openSession(server, root, { mode: 'yolo', checkpoints: true });
    session.change({ sandbox: true });
    await send('Go.');
    expect((await session.undo(undefined, { all: true })).restored).toEqual([join(root, 'a')]);
    expect(existsSync(join(root, '.mcp.json'))).toBe(true);
    expect((await readProjectServers(root)).problems).toEqual([]);
  });

  test('change no listing, and no search in a part of a repository', async () => {
    const top = scratchFolder({ '.git/HEAD': '', '.gitignore': 'made.js', 'app/made.js': '', 'app/a.js': '' });
    const steps = [
      call('run_shell_command', { command: 'sleep 60 &' }),
      call('glob', { pattern: '*' }),
      call('list_directory', {}),
    ];
    const { results } = await runTask(join(top, 'app'), steps, { permissionMode: 'yolo', sandbox: true });
    expect(results.slice(1)).toEqual(['a.js', 'a.js\nmade.js']);
  });

  test('let the user make a repository, which shows none of them and stays', async () => {
    const root = scratchFolder({ a: '' });
    const chat = await openChat(root);
    await chat.run('sleep 60 &');
    const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
    git('init', '-q');
    expect(git('status', '--porcelain')).toBe('?? a\n');
    await chat.session.close();
    expect([readdirSync(root), git('status', '--porcelain')]).toEqual([['.git', 'a'], '?? a\n']);
  });
});
