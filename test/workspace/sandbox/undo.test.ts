import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, modelServer, say } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { collect, startQuery } from '../../support/task.js';
import { withBubblewrap } from './support.js';

withBubblewrap('with the data folder inside a workspace that is reached by a link', () => {
  test("a subagent's confined command is undone and redone", async () => {
    const root = scratchFolder({ '.gitignore': 'notes', notes: 'mine', '.env': 'TOKEN=tok-9f8e7d6c', 'src/a': 'one' });
    const link = join(scratchFolder(), 'link');
    symlinkSync(root, link);
    const server = await modelServer(
      call('agent', { prompt: 'Go.' }),
      call('run_shell_command', { command: 'rm notes; mv src lib; cat .env; ls data/sessions' }),
      call('edit', { file_path: join(link, 'lib/a'), old_string: 'one', new_string: 'two' }),
      say('Done.'),
      say('Done.'),
    );
    const env = { DECKHAND_HOME: join(link, 'data') };
    const task = startQuery(server, link, { permissionMode: 'auto-edit', sandbox: true, checkpoints: true, env });
    await collect(task);
    expect(server.requests[2].messages.at(-1).content).toMatch(/\.env: Permission denied\n.*No such file/);
    const read = (name) => readFileSync(join(root, name), 'utf8');

    expect((await task.undo()).conflicts).toEqual([]);
    expect(readdirSync(root)).toEqual(['.env', '.gitignore', 'data', 'notes', 'src']);
    expect(['notes', 'src/a', '.env'].map(read)).toEqual(['mine', 'one', 'TOKEN=tok-9f8e7d6c']);
    await task.redo();
    expect([readdirSync(root), read('lib/a')]).toEqual([['.env', '.gitignore', 'data', 'lib'], 'two']);
  });
});
