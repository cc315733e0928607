import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { scratchFolder } from '../../support/scratch.js';
import { never, scratchHome, scripted, startQuery, use } from './support.js';

beforeEach(() => void scratchHome());

const write = () => use('write_file', { file_path: 'written', content: 'x' });
const touch = () => use('run_shell_command', { command: 'touch touched' });

async function filesLeft(options, steps = [write(), touch()]) {
  const cwd = scratchFolder();
  expect(await startQuery(scripted(...steps, 'Done.'), { cwd, ...options })('Go.')).toBe('Done.');
  return readdirSync(cwd).sort();
}

test.each([
  [{}, []],
  [{ permissionMode: 'acceptEdits' }, ['written']],
  [{ permissionMode: 'bypassPermissions' }, ['touched', 'written']],
  [{ permissionMode: 'plan', allowedTools: ['Write', 'Bash'], permissionHandler: () => true }, []],
  [{ allowedTools: ['Write'] }, ['written']],
  [{ allowedTools: ['Shell'] }, ['touched']],
  [{ allowedTools: ['Bash(touch *)'] }, ['touched']],
  [{ allowedTools: ['Bash'], deniedTools: ['Shell'] }, []],
  [{ permissionMode: 'bypassPermissions', deniedTools: ['Bash'] }, ['written']],
])('with %j the model can leave %j', async (options, files) => {
  expect(await filesLeft(options)).toEqual(files);
});

test.each([
  ['false', async () => false],
  ['a truthy word', async () => 'no'],
  ['an object', async () => ({ allow: true })],
  ['a rejection', () => Promise.reject(new Error('broken'))],
])('%s from the handler denies, and the model goes on', async (_, permissionHandler) => {
  expect(await filesLeft({ permissionHandler })).toEqual([]);
});

test('the handler is asked only about what the mode leaves open', async () => {
  const permissionHandler = vi.fn(async () => true);
  expect(await filesLeft({ permissionMode: 'acceptEdits', permissionHandler })).toEqual(['touched', 'written']);
  expect(permissionHandler.mock.calls).toEqual([['Bash', { command: 'touch touched' }]]);
});

test('denied tools are not offered', async () => {
  const provider = scripted('Done.');
  await startQuery(provider, { deniedTools: ['Shell', 'Write', 'WebSearch'] })('Go.');
  expect(provider.offered()).toContain('read_file');
  expect(provider.offered()).not.toContain('run_shell_command');
  expect(provider.offered()).not.toContain('write_file');
});

test("the handler gets Robota's names and arguments", async () => {
  const cwd = scratchFolder({ 'a.txt': 'old', 'sub/b.txt': '' });
  const outside = scratchFolder({ 'c.txt': 'c' });
  const provider = scripted(
    use('edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new', replace_all: true }),
    write(),
    use('run_shell_command', { command: 'touch x', directory: 'sub', timeout: 500 }),
    use('read_file', { file_path: join(outside, 'c.txt'), offset: 0, limit: 5 }),
    use('grep_search', { pattern: 'c', path: outside, limit: 3 }),
    'Done.',
  );
  const permissionHandler = vi.fn(async () => false);
  await startQuery(provider, { cwd, permissionHandler })('Go.');
  expect(permissionHandler.mock.calls).toEqual([
    ['Edit', { filePath: 'a.txt', oldString: 'old', newString: 'new', replaceAll: true }],
    ['Write', { filePath: 'written', content: 'x' }],
    ['Bash', { command: 'touch x', workingDirectory: 'sub', timeout: 500 }],
    ['Read', { filePath: join(outside, 'c.txt'), offset: 1, limit: 5 }],
    ['Grep', { pattern: 'c', path: outside, headLimit: 3 }],
  ]);
  expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('old');
});

test.each([
  [true, 4],
  ['allow-session', 2],
  ['allow-project', 1],
])('after %j, two sessions that each run a command twice ask %i times', async (result, times) => {
  const cwd = scratchFolder();
  const permissionHandler = vi.fn(async () => result);
  for (const _ of [1, 2]) await startQuery(scripted(touch(), touch(), 'Done.'), { cwd, permissionHandler })('Go.');
  expect(permissionHandler).toHaveBeenCalledTimes(times);
  expect(existsSync(join(cwd, 'touched'))).toBe(true);
});

test('shutdown does not wait for the handler', async () => {
  const permissionHandler = vi.fn(never);
  const query = startQuery(scripted(touch()), { permissionHandler });
  const outcome = query('Go.').catch((error) => error.message);
  await vi.waitUntil(() => permissionHandler.mock.calls.length > 0, 20_000);
  await query.shutdown();
  expect(await outcome).toContain('shut down');
});
