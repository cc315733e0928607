import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builtPackage } from '../sdk/built.js';
import { shell } from '../sdk/support.js';
import { say } from '../support/model-server.js';
import { writeFiles } from '../support/scratch.js';
import { project } from './support.js';

const { cli } = builtPackage();

test('undo and redo take back a run, and a conflict is a failure that loses nothing', async () => {
  const { run, cwd } = await project(cli, [shell('rm a && echo new > b'), say('Done.')], { a: 'precious' });
  await run(['--yolo', 'Go.']);
  expect(await run(['undo'])).toMatchObject({ code: 0, stdout: 'a\nb\n' });
  expect([readFileSync(join(cwd, 'a'), 'utf8'), existsSync(join(cwd, 'b'))]).toEqual(['precious', false]);
  writeFiles(cwd, { a: 'mine' });
  expect(await run(['redo'])).toMatchObject({ code: 1, stdout: 'b\n', stderr: expect.stringContaining('since: a') });
  expect(readFileSync(join(cwd, 'a'), 'utf8')).toBe('mine');
  expect(await run(['undo', 'the', 'mess'])).toMatchObject({ code: 1, stderr: expect.stringContaining('in quotes') });
});

test('a saved rule is listed and obeyed until it is removed', async () => {
  const { run, cwd, home } = await project(cli, [shell('touch a'), say('Done.'), shell('touch b'), say('Done.')]);
  writeFiles(home, { 'settings.json': JSON.stringify({ projects: { [cwd]: { allow: ['Bash(touch)'] } } }) });
  expect((await run(['rules'])).stdout).toBe('Bash(touch)\n');
  await run(['Go.']);
  expect((await run(['rules', 'remove', 'Bash(rm)'])).code).toBe(1);
  expect((await run(['rules', 'remove', 'Bash(touch)'])).code).toBe(0);
  await run(['Go.']);
  expect(['a', 'b'].map((name) => existsSync(join(cwd, name)))).toEqual([true, false]);
});
