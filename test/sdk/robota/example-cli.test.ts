import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { anthropicServer } from '../../support/anthropic-server.js';
import { call, say } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';

const EXAMPLE = join(import.meta.dirname, '../../../examples/cli/index.mjs');
const posix = test.skipIf(process.platform === 'win32');

async function run(server, args, { env, stdin = 'pipe', input, command = [process.execPath, EXAMPLE] } = {}) {
  const child = spawn(command[0], [...command.slice(1), ...args], {
    cwd: scratchFolder({ 'a.txt': 'hello' }),
    env: { ...process.env, ...server.env, DECKHAND_HOME: scratchFolder(), ...env },
    stdio: [stdin, 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill());
  if (input !== undefined) child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { stdout, stderr, code };
}

const promptOf = (server) => server.requests[0].messages[0].content[0].text;

posix('joins its arguments, uses tools and streams, though an inherited stdin stays open', async () => {
  const server = await anthropicServer(call('read_file', { file_path: 'a.txt' }), say('It says ', 'hello.'));
  expect(await run(server, ['Read', 'a.txt'])).toEqual({ stdout: 'It says hello.\n', stderr: '', code: 0 });
  expect(promptOf(server)).toBe('Read a.txt');
  expect(server.toolResults()[0]).toContain('hello');
});

posix('adds a pipe after the arguments', async () => {
  const server = await anthropicServer(say('Fine.'));
  await run(server, ['Review'], { command: ['sh', '-c', 'echo the diff | "$@"', 'sh', process.execPath, EXAMPLE] });
  expect(promptOf(server)).toBe('Review\n\nthe diff');
});

test('adds a file after the arguments', async () => {
  const server = await anthropicServer(say('Fine.'));
  const stdin = openSync(join(scratchFolder({ diff: 'the diff\n' }), 'diff'), 'r');
  onTestFinished(() => closeSync(stdin));
  await run(server, ['Review'], { stdin });
  expect(promptOf(server)).toBe('Review\n\nthe diff');
});

test('takes the whole prompt from stdin', async () => {
  const server = await anthropicServer(say('Hi.'));
  expect(await run(server, [], { input: 'Hello\n' })).toMatchObject({ stdout: 'Hi.\n', code: 0 });
  expect(promptOf(server)).toBe('Hello');
});

test.each([
  ['no prompt', [], {}, 'Usage'],
  ['no key', ['Go'], { ANTHROPIC_API_KEY: '' }, 'ANTHROPIC_API_KEY'],
  ['a refused key', ['Go'], { ANTHROPIC_API_KEY: 'sk-wrong-0123456789' }, 'invalid x-api-key'],
])('fails with %s', async (_, args, env, message) => {
  const outcome = await run(await anthropicServer(), args, { env, input: '' });
  expect(outcome).toEqual({ stdout: '', stderr: expect.stringContaining(message), code: 1 });
});
