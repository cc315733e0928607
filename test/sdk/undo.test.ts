import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NOTHING } from '../checkpoints/support.js';
import { call, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { collect, startQuery } from '../support/task.js';

const STEPS = [
  call('edit', { file_path: 'a', old_string: 'one', new_string: 'two' }),
  call('run_shell_command', { command: 'touch made' }),
  say('Done.'),
];

test('undo() and redo() work in the loop, after it, and in a resumed session', async () => {
  const cwd = scratchFolder({ a: 'one' });
  const [a, made] = [join(cwd, 'a'), join(cwd, 'made')];
  const options = { permissionMode: 'yolo', checkpoints: true, env: { DECKHAND_HOME: scratchFolder() } };
  const server = await modelServer(...STEPS);
  const session = startQuery(server, cwd, options);
  for await (const { type } of session) {
    if (type === 'result') expect(await session.undo()).toEqual({ ...NOTHING, restored: [a, made] });
  }
  expect([readFileSync(a, 'utf8'), existsSync(made)]).toEqual(['one', false]);
  expect((await session.redo()).restored).toEqual([a, made]);

  writeFileSync(a, 'mine');
  const resumed = startQuery(server, cwd, { ...options, resume: session.getSessionId() }, '');
  expect(await resumed.undo()).toEqual({ ...NOTHING, restored: [made], conflicts: [a] });
  await resumed.close();
});

test('without the option, undo() says what it needs', async () => {
  const session = startQuery(await modelServer(...STEPS), scratchFolder({ a: 'one' }), { permissionMode: 'yolo' });
  await collect(session);
  await expect(session.undo()).rejects.toThrow('`checkpoints` option');
});

test('with `sandbox`, a command in yolo cannot write outside the workspace', async () => {
  const outside = join(scratchFolder(), 'escaped');
  const server = await modelServer(call('run_shell_command', { command: `touch ${outside}` }), say('Done.'));
  await collect(startQuery(server, scratchFolder(), { permissionMode: 'yolo', sandbox: true }));
  expect([existsSync(outside), server.toolResults()[0]]).toEqual([false, expect.stringMatching(/sandbox/i)]);
});

test('a fork can undo the turns from before it', async () => {
  const cwd = scratchFolder({ a: 'one' });
  const options = { permissionMode: 'yolo', checkpoints: true, env: { DECKHAND_HOME: scratchFolder() } };
  const server = await modelServer(...STEPS);
  const session = startQuery(server, cwd, options);
  await collect(session);
  const fork = startQuery(server, cwd, { ...options, resume: session.getSessionId(), forkSession: true }, '');
  await fork.undo().finally(() => fork.close());
  expect([readFileSync(join(cwd, 'a'), 'utf8'), existsSync(join(cwd, 'made'))]).toEqual(['one', false]);
});
