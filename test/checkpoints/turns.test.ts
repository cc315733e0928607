import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { call, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { chat, edit, NOTHING, treeOf, write } from './support.js';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';

test("keeps the user's later edit, new file and commit, and redo brings the change back", async () => {
  const { session, turn, cwd, at, read, save } = await chat({ a: LINES });
  await turn(edit('a', 'one', 'ONE'), write('deep/er/new', 'new\n'));
  save('a', read('a').replace('five', 'mine'));
  save('mine', 'mine\n');
  for (const args of ['init -q', 'add -A', '-c user.name=u -c user.email=u@example.com commit -qm work']) {
    execFileSync('git', args.split(' '), { cwd });
  }
  const [after, git] = [treeOf(cwd), treeOf(at('.git'))];

  expect(await session.undo()).toEqual({ ...NOTHING, restored: [at('a'), at('deep/er/new')] });
  expect(read('a')).toBe(LINES.replace('five', 'mine'));
  expect(fs.readdirSync(cwd)).toEqual(['.git', 'a', 'mine']);
  expect(treeOf(at('.git'))).toEqual(git);
  await session.redo();
  expect(treeOf(cwd)).toEqual(after);
});

test('leaves a conflict alone, walks on past it, and takes it up once it is gone', async () => {
  const { session, turn, at, read, save, entries } = await chat({ a: LINES, b: 'b\n', c: 'c\n', d: 'd\n' });
  await turn(edit('d', 'd', 'D'));
  await turn(edit('c', 'c', 'C'));
  const last = await turn(edit('a', 'one', 'ONE'), edit('b', 'b', 'B'));
  save('a', LINES.replace('one', 'mine'));
  const preview = await session.preview('undo');
  expect(preview).toMatchObject({ files: [{ label: 'b', hunks: [{ lines: ['-B', '+b'] }] }], conflicts: [at('a')] });
  expect(read('b')).toBe('B\n');

  expect(await session.undo()).toEqual({ ...NOTHING, restored: [at('b')], conflicts: [at('a')] });
  expect(read('a')).toBe(LINES.replace('one', 'mine'));
  expect(entries('undo')[0].turns).toEqual([{ turn: last.turn, state: 'partly_undone' }]);
  expect((await session.undo()).restored).toEqual([at('c')]);
  save('a', LINES.replace('one', 'ONE'));
  expect((await session.undo()).restored).toEqual([at('a')]);
  expect(entries('undo').at(-1).turns).toEqual([{ turn: last.turn, state: 'undone' }]);
});

test('walks back and forth through turns, across a resume, and tells the model', async () => {
  const first = await chat({ a: '0\n' });
  expect(await first.session.undo()).toEqual(NOTHING);
  await first.turn(edit('a', '0', '1'));
  expect(await first.turn()).toBeUndefined();
  await first.turn(edit('a', '1', '2'));
  await first.session.undo();
  const { session, turn, server, read } = await chat(
    {},
    { folders: [first.cwd], home: first.home, id: first.session.id },
  );
  const seen = [read('a')];
  for (const step of ['undo', 'undo', 'redo', 'redo', 'redo']) {
    await session[step]();
    seen.push(read('a'));
  }
  expect(seen.join('')).toBe('1\n0\n0\n1\n2\n2\n');
  await turn();
  expect(JSON.stringify(server.requests.at(-1).messages)).toContain('The user undid your changes to \\"a\\"');
});

test('takes back one turn, one file, or all from a turn on, and shows what stands', async () => {
  const { session, turn, at, read, cwd } = await chat({ a: LINES });
  const first = await turn(edit('a', 'one', 'ONE'));
  const second = await turn(edit('a', 'three', 'THREE'), write('lib/b', 'b\n'));
  await turn(edit('a', 'five', 'FIVE'), write('c', 'c\n'));
  expect(second.files).toEqual([
    { path: at('a'), label: 'a', change: 'changed', duringCommand: false },
    { path: at('lib/b'), label: 'lib/b', change: 'created', duringCommand: false },
  ]);
  expect(await session.changes()).toMatchObject([
    { before: LINES, after: read('a'), diff: { added: 3 } },
    { before: null, after: 'c\n' },
    { diff: { label: 'lib/b', created: true } },
  ]);
  await session.undo(first.turn);
  expect(read('a')).toBe('one\ntwo\nTHREE\nfour\nFIVE\n');
  await session.undo({ path: at('lib/b') });
  expect(fs.readdirSync(cwd)).toEqual(['a', 'c']);
  await session.undo({ fromTurn: second.turn });
  expect(fs.readdirSync(cwd)).toEqual(['a']);
  expect(read('a')).toBe(LINES);
  expect(await session.changes()).toEqual([]);
  await session.redo(first.turn);
  expect(read('a')).toBe(LINES.replace('one', 'ONE'));
});

test('keeps what the user saves between two edits, and a folder that holds a file of theirs', async () => {
  const { session, turn, at, read, save } = await chat({ a: LINES });
  const userSaves = () => {
    save('a', read('a').replace('three', 'mine'));
    save('lib/mine', '');
    return edit('a', 'five', 'FIVE');
  };
  await turn(edit('a', 'one', 'ONE'), write('lib/new', 'x'), userSaves);
  expect((await session.undo()).conflicts).toEqual([]);
  expect(read('a')).toBe(LINES.replace('three', 'mine'));
  expect(fs.readdirSync(at('lib'))).toEqual(['mine']);
});

test.each([
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['Windows-1252', (text) => Buffer.from(text, 'latin1')],
  ['UTF-8 with a BOM', (text) => Buffer.from(`\ufeff${text}`)],
])('merges exactly in %s with mixed line ends', async (_, encode) => {
  const text = 'one\r\nle café est déjà prêt\nthree\r\nfour';
  const { session, turn, at, save } = await chat({ a: encode(text) });
  await turn(edit('a', 'one', 'ONE'));
  save('a', encode(text.replace('one', 'ONE').replace('four', 'mine')));
  await session.undo();
  expect(fs.readFileSync(at('a'))).toEqual(encode(text.replace('four', 'mine')));
});

test("covers a subagent's edit, and one outside the workspace", async () => {
  const outside = join(scratchFolder({ b: 'b' }), 'b');
  const subagents = [{ name: 'worker', description: 'Works.', prompt: 'Work.' }];
  const { session, turn, read } = await chat({ a: 'a' }, { subagents });
  await turn(
    call('agent', { prompt: 'Edit.', subagent_type: 'worker' }),
    edit('a', 'a', 'A'),
    say('Did.'),
    edit(outside, 'b', 'B'),
  );
  expect((await session.undo()).restored).toHaveLength(2);
  expect(read('a') + fs.readFileSync(outside, 'utf8')).toBe('ab');
});

test.runIf(process.platform !== 'win32')('never writes through a path that has become a link', async () => {
  const outside = scratchFolder({ a: 'A', b: 'B' });
  const { session, turn, at } = await chat({ 'lib/a': 'a', b: 'b' });
  await turn(edit('lib/a', 'a', 'A'), edit('b', 'b', 'B'));
  for (const [name, target] of Object.entries({ lib: outside, b: join(outside, 'b') })) {
    fs.rmSync(at(name), { recursive: true });
    fs.symlinkSync(target, at(name));
  }
  const before = treeOf(outside);
  expect(await session.undo()).toEqual({ ...NOTHING, restored: [], conflicts: [at('b'), at('lib/a')] });
  expect(treeOf(outside)).toEqual(before);
});

class BufferedFiles extends DiskFiles {
  buffers = new Map();
  async read(path) {
    return this.buffers.get(path) ?? super.read(path);
  }
  async write(path, text) {
    if (!this.buffers.has(path)) return super.write(path, text);
    this.buffers.set(path, text);
    return text;
  }
}

test('works in unsaved buffers, and neither saves nor deletes typing', async () => {
  const files = new BufferedFiles();
  const { session, turn, at, read, save } = await chat({ early: LINES, late: LINES, saved: LINES }, { files });
  const typed = LINES.replace('five', 'typed');
  for (const name of ['early', 'saved']) files.buffers.set(at(name), typed);
  await turn(...['early', 'late', 'saved'].map((name) => edit(name, 'one', 'ONE')), write('new', 'new\n'));
  files.buffers.set(at('late'), typed.replace('one', 'ONE')).set(at('new'), 'new\ntyped\n');
  save('saved', files.buffers.get(at('saved')));
  files.buffers.delete(at('saved'));

  expect((await session.undo()).conflicts).toEqual([at('new')]);
  expect([...files.buffers.values()]).toEqual([typed, typed, 'new\ntyped\n']);
  expect([read('early'), read('saved')]).toEqual([LINES, typed]);
  await session.redo();
  expect(files.buffers.get(at('early'))).toBe(typed.replace('one', 'ONE'));
});

test('stores nothing and refuses to undo when checkpoints are off', async () => {
  const { session, turn, home } = await chat({ a: 'a' }, { checkpoints: false });
  await turn(edit('a', 'a', 'A'));
  await expect(session.undo()).rejects.toThrow('off');
  expect(fs.existsSync(join(home, 'checkpoints'))).toBe(false);
});
