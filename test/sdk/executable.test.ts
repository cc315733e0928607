import { execFile } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { modelServer, say, stall } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { collect, startQuery } from '../support/task.js';
import { builtPackage, ROOT } from './built.js';
import { answersOf, isRunning, pidIn, STDIO_SERVER, shell, textIn } from './support.js';

const built = builtPackage();

test.each(['from-path', 'script.mjs', 'script.ts', 'program'])('pathToQwenExecutable starts %s', async (form) => {
  const load = `(await import('node:fs')).writeFileSync('started', ''); await import('${pathToFileURL(built.cli)}');`;
  const folder = scratchFolder({
    'package.json': '{ "type": "module" }',
    'script.mjs': load,
    'script.ts': `enum Typed {}\n${load}`,
    program: `#!/bin/sh\ntouch started\nexec '${process.execPath}' '${built.cli}' "$@"\n`,
  });
  chmodSync(join(folder, 'program'), 0o755);
  symlinkSync('program', join(folder, 'from-path'));
  const env = { PATH: [folder, join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter) };
  const options = { env, pathToQwenExecutable: form === 'from-path' ? form : join(folder, form) };
  const cwd = scratchFolder();
  expect(answersOf(await collect(startQuery(await modelServer(say('Hello.')), cwd, options)))).toEqual(['Hello.']);
  expect(textIn(cwd, 'started')).toBe('');
});

test('undo() and its choice of all reach an executable', async () => {
  const cwd = scratchFolder();
  const server = await modelServer(shell('sleep 0; touch made'), say('Done.'));
  async function* prompts() {
    yield { type: 'user', message: { role: 'user', content: 'Go.' } };
    await new Promise(() => undefined);
  }
  const q = startQuery(server, cwd, { pathToQwenExecutable: built.cli, permissionMode: 'yolo' }, prompts());
  while ((await q.next()).value.type !== 'result');
  expect(await q.undo()).toMatchObject({ restored: [], uncertain: [join(cwd, 'made')] });
  await expect(q.undo({ all: 'yes' })).rejects.toThrow('Invalid all');
  expect(await q.undo({ all: true })).toMatchObject({ restored: [join(cwd, 'made')], uncertain: [] });
  await q.close();
});

async function startFake(source, options = {}) {
  const cwd = scratchFolder({ 'fake.cjs': `require('fs').writeFileSync('pid', process.pid + '\\n');\n${source}` });
  return { cwd, q: startQuery(await modelServer(), cwd, { ...options, pathToQwenExecutable: join(cwd, 'fake.cjs') }) };
}

test('an executable that fails makes the iterator throw its code and its last words', async () => {
  const { q } = await startFake("console.log('a banner'); console.error('No licence.'); process.exitCode = 3;");
  await expect(collect(q)).rejects.toThrow('CLI process exited with code 3\nNo licence.');
});

test('an executable that never answers is ended after timeout.controlRequest', async () => {
  const { q, cwd } = await startFake('setInterval(() => {}, 1000);', { timeout: { controlRequest: 200 } });
  const pid = await pidIn(cwd);
  await expect(collect(q)).rejects.toThrow('initialize timed out');
  expect(isRunning(pid)).toBe(false);
});

test('an executable that stays after its last result is ended after timeout.streamClose', async () => {
  const source = `setInterval(() => {}, 1000);
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { request_id } = JSON.parse(line);
      const reply = { type: 'control_response', response: { subtype: 'success', request_id } };
      console.log(JSON.stringify(request_id ? reply : { type: 'result', result: 'Done.' }));
    });`;
  const { q, cwd } = await startFake(source, { timeout: { streamClose: 100 } });
  expect(answersOf(await collect(q))).toEqual(['Done.']);
  expect(isRunning(await pidIn(cwd))).toBe(false);
});

const ENDINGS = {
  'is never iterated': [say('Done.'), 'await q.mcpServerStatus();'],
  'is left early': [stall('Half'), 'for await (const { event } of q) if (event?.delta) break;'],
  'is aborted': [
    stall('Half'),
    'try { for await (const { event } of q) if (event?.delta) abortController.abort(); } catch {}',
  ],
};

test.each(
  Object.keys(ENDINGS).flatMap((ending) => [
    [ending, false],
    [ending, true],
  ]),
)('a program exits by itself when its query %s (spawned: %s)', async (ending, spawned) => {
  const [step, use] = ENDINGS[ending];
  const server = await modelServer(step);
  const options = {
    includePartialMessages: true,
    mcpServers: { probe: STDIO_SERVER },
    pathToQwenExecutable: spawned ? built.cli : undefined,
  };
  const program = `import { query } from '${pathToFileURL(built.library)}';
      const abortController = new AbortController();
      const q = query({ prompt: 'Go.', options: { ...${JSON.stringify(options)}, abortController } });
      ${use}`;
  const cwd = scratchFolder({ 'program.mjs': program });
  const env = { ...process.env, ...server.env, DECKHAND_HOME: scratchFolder() };
  expect(await promisify(execFile)(process.execPath, ['program.mjs'], { cwd, env, timeout: 25_000 })).toEqual({
    stdout: '',
    stderr: '',
  });
  expect(server.requests).toHaveLength(1);
  const pid = await pidIn(cwd, 'mcp-pid');
  await expect.poll(() => isRunning(pid), { timeout: 10_000 }).toBe(false);
});
