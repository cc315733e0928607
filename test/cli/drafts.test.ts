import { expect, test } from 'vitest';
import { treeOf } from '../checkpoints/support.js';
import { INIT, LINES, shellIn } from '../drafts/support.js';
import { builtPackage } from '../sdk/built.js';
import { shell, textIn, write } from '../sdk/support.js';
import { call, say } from '../support/model-server.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { project } from './support.js';

const { cli } = builtPackage();
const edit = (old_string, new_string) => call('edit', { file_path: 'a', old_string, new_string });
const failure = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

test('the diff of a draft makes the same files through git apply as apply does, and undo takes it back', async () => {
  const files = {
    a: LINES,
    'with space': Buffer.from('caf\xe9\r\nlast', 'latin1'),
    'd/gone': 'no line end',
    swapped: 'file\n',
    '.gitignore': 'dist',
  };
  const script = [
    `sed -i s/one/ONE/ a; sed -i s/last/LAST/ with*; rm -r d; ln -sf a swapped; chmod +x a; mkdir dist`,
    `touch empty dist/out; printf x > 'new\n+++ line'`,
  ];
  const { run, inShell, cwd } = await project(cli, [shell(script.join(';')), say('Done.')], files);
  const before = treeOf(cwd);
  const task = await run(['--draft', 'Go.']);
  expect(task.stderr).toMatch(/6 changed files, \d+ kB\. Next:\n {2}deckhand diff [\da-f-]{36}\n {2}deckhand apply /);
  expect((await run(['chats'])).stdout).toMatch(/\[draft: 6 changed files, \d+ kB\] Go\.\n$/);

  const other = scratchFolder(files);
  const diff = await inShell(`deckhand diff | (cd ${other} && git apply --whitespace=nowarn)`);
  expect(diff).toMatchObject({ code: 0, stderr: 'deckhand: Changed in the draft, but left out as ignored: dist\n' });
  expect(treeOf(cwd)).toEqual(before);
  expect(await run(['apply'])).toMatchObject({
    code: 0,
    stdout: 'a\nd/gone\nempty\nnew\\n+++ line\nswapped\nwith space\n',
  });
  expect(treeOf(cwd)).toEqual(treeOf(other));

  expect((await run(['discard'])).stderr).toContain('Discarded the draft: no changed files');
  expect(await run(['diff'])).toMatchObject(failure('it was discarded'));
  expect([(await run(['undo'])).code, treeOf(cwd)]).toEqual([0, before]);
}, 90_000);

test('a conflict and a guarded file fail an apply until they are settled, and no older draft stands in', async () => {
  const steps = [edit('one', 'agent'), write('.vscode/tasks.json'), say('Done.')];
  const { run, cwd, server } = await project(cli, steps, { a: LINES });
  shellIn(cwd)(INIT);
  const [id] = /[\da-f-]{36}/.exec((await run(['--draft', 'Name the agent'])).stderr);
  expect(await run(['apply', 'a', '--branch', 'named'])).toMatchObject({ code: 0, stdout: 'a\n' });
  expect(shellIn(cwd)('git log --format=%s named; git status --short')).toBe('Name the agent\nstart\n');

  writeFiles(cwd, { a: LINES.replace('one', 'user') });
  const refused = await run(['apply']);
  expect(refused).toMatchObject({ stdout: '', ...failure('Not applied: a has changed in the same lines.') });
  expect(refused.stderr).toContain('Not applied: .vscode/tasks.json can run code by itself');
  expect(await run(['merge'])).toMatchObject(failure('To resolve: a has conflict markers.'));

  server.script(edit('<<<<<<< draft\nagent\n=======\nuser\n>>>>>>> user', 'both'), say('Done.'), say('Hello.'));
  await run(['--continue', 'Resolve the conflicts']);
  expect(JSON.stringify(server.requests.at(-1))).toContain('- a has conflict markers');
  await run(['Hello.']);
  expect(await run(['discard'])).toMatchObject(failure('The latest chat is not a draft.'));
  expect(await run(['apply', id, 'a', '.vscode/tasks.json'])).toMatchObject({ code: 0 });
  expect(textIn(cwd, 'a')).toBe(LINES.replace('one', 'both'));
}, 90_000);

test("a draft's failed check is run again on its base", async () => {
  const { run } = await project(cli, [edit('one', 'ONE'), say('Done.'), say('Not mine.')], { a: LINES });
  expect((await run(['--draft', '--check', 'grep one a', 'Go.'])).stderr).toMatch(
    /✗ grep one a: exit 1.*deckhand base /s,
  );
  expect(await run(['base'])).toEqual({
    code: 0,
    stdout: 'one\n',
    stderr: expect.stringContaining('grep one a passes'),
  });
  expect(await run(['base', 'grep ONE a'])).toMatchObject(failure('fails with exit 1'));
  expect(await run(['base', 'the', 'docs'])).toMatchObject(failure('put it in quotes'));
});

test('a later draft is neither applied nor discarded in place of the one that was read, and a damaged one can go', async () => {
  const { run, cwd, home } = await project(cli, [write('read'), say('Done.'), write('unread'), say('Done.')]);
  const start = async () => /[\da-f-]{36}/.exec((await run(['--draft', 'Go.'])).stderr)[0];
  const [first, second] = [await start(), await start()];
  for (const verb of ['apply', 'discard']) expect(await run([verb])).toMatchObject(failure('several drafts'));
  expect([await run(['apply', first]), Object.keys(treeOf(cwd))]).toMatchObject([{ code: 0 }, ['read']]);
  expect((await run(['discard'])).stderr).toContain('no changed files');

  writeFiles(home, { [`drafts/${second}/copy/base.json`]: '' });
  expect((await run(['chats'])).stdout).toContain('[draft: changes that cannot be listed');
  expect(await run(['discard', second])).toMatchObject({ code: 0 });
}, 90_000);
