import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Draft } from '../../src/drafts/draft.js';
import { treeOf } from '../checkpoints/support.js';
import { scratchFolder } from '../support/scratch.js';
import { Buffers, drafted, LINES, shellIn } from './support.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const FRENCH = 'Le café est déjà fermé, et la crème brûlée était très chère.\n';

test.each([
  ['mixed line ends', 'a\r\nb\nc\rd', 'A\r\nb\nc\rd', 'a\r\nb\nc\rD', 'A\r\nb\nc\rD'],
  [
    'bytes that spell nothing',
    ...['a\n\x81\xff\nb\n', 'A\n\x81\xff\nb\n', 'a\n\x81\xff\nB\n', 'A\n\x81\xff\nB\n'].map(latin1),
  ],
  ['UTF-16', ...['a\r\n\u010a\r\nb', 'A\r\n\u010a\r\nb', 'a\r\n\u010a\r\né', 'A\r\n\u010a\r\né'].map(utf16)],
  ['a BOM that the user added', 'a\nb\n', '\ufeffa\nb\n', 'top\na\nb\n', '\ufefftop\na\nb\n'],
  ['line ends that the user changed', 'a\nb\n', 'a\r\nb\r\n', 'A\nb\nc\n', 'A\r\nb\r\nc\r\n'],
  ['line ends that the draft changed', 'a\r\nb\r\n', 'a\r\nb\r\nc\r\n', 'a\nb\n', 'a\nb\nc\n'],
  ['an encoding that the user changed', latin1(`${FRENCH}b\n`), `${FRENCH}b\n`, latin1(`${FRENCH}é\n`), `${FRENCH}é\n`],
  [
    'an encoding that the draft changed',
    latin1(`${FRENCH}b\n`),
    latin1(`${FRENCH}é\n`),
    `${FRENCH}b\n`,
    `${FRENCH}é\n`,
  ],
])('a merge and its undo are exact with %s', async (_, base, users, agents, merged) => {
  const { draft, at } = await drafted({ a: base });
  fs.writeFileSync(at('a'), users);
  fs.writeFileSync(draft.toCopy(at('a')), agents);
  expect((await draft.apply()).conflicts).toEqual([]);
  expect(fs.readFileSync(at('a'))).toEqual(Buffer.from(merged));
  await draft.undoApply();
  expect(fs.readFileSync(at('a'))).toEqual(Buffer.from(users));
});

test('a conflict changes nothing in its file, and stays in the draft', async () => {
  const files = { lines: LINES, bin: '\0\0\0\x01', gone: LINES, kept: LINES, 'd/x': '', 'e/x': '', fine: LINES };
  const { draft, agent, user, cwd, listed, reasonsOf } = await drafted(files);
  agent('sed -i "s/one/A/; s/five/A/" lines gone fine; echo A | tee -a bin new e/x; rm -r kept d; touch d');
  user('sed -i s/one/U/ lines kept; echo U | tee -a bin new d/mine; rm gone; mv e f; ln -s f e');
  const { fine: _, 'd/x': __, ...before } = treeOf(cwd);
  const result = await draft.apply();
  expect(reasonsOf(result).sort()).toEqual([
    'bin has changed, and is binary or too large to merge',
    'd is a folder that holds other files',
    'e/x lies behind a link or a file',
    'gone has been deleted',
    'kept has changed',
    'lines has changed in the same lines',
    'new exists already',
  ]);
  expect(treeOf(cwd)).toMatchObject(before);
  expect(await listed()).toHaveLength(result.conflicts.length);
});

test('guarded paths, and links that leave the project, are applied only by name', async () => {
  const { draft, agent, at, names, reasonsOf } = await drafted(
    { 'scripts/hook': '' },
    { setUp: 'mkdir .husky; ln -s ../scripts/hook .husky/pre-commit' },
  );
  agent(
    'mkdir .vscode; echo 1 | tee .vscode/tasks.json .env scripts/hook plain; ln -s .. up; ln -s . here; ln -s here/.. round',
  );
  const result = await draft.apply({ paths: [at('')] });
  expect(names(result.applied)).toEqual(['here', 'plain']);
  expect(reasonsOf(result)).toEqual([
    '.env may hold secrets',
    '.vscode/tasks.json can run code by itself or widen permissions',
    'round is a link that leaves the project',
    'scripts/hook can run code by itself or widen permissions',
    'up is a link that leaves the project',
  ]);
  expect(names((await draft.apply({ paths: [at('.vscode'), at('up')] })).applied)).toEqual(['up']);
  await expect(draft.apply({ paths: [at('typo')] })).rejects.toThrow('The draft has no change in');
});

test('neither a hard link nor a symbolic one carries a change out of the project', async () => {
  const outside = scratchFolder({ hard: LINES, soft: LINES, mode: LINES });
  const before = treeOf(outside);
  const setUp = `ln ${outside}/hard ${outside}/mode .; ln -s ${outside}/soft`;
  const { draft, agent, read } = await drafted({}, { setUp });
  agent('rm soft; echo new | tee hard soft; chmod +x mode');
  expect((await draft.apply()).applied).toHaveLength(3);
  expect([read('hard'), read('soft'), treeOf(outside)]).toEqual(['new\n', 'new\n', before]);
});

test('a new folder has the draft’s mode, and set-id bits stay the user’s', async () => {
  const { draft, agent, user } = await drafted({ theirs: LINES }, { setUp: 'chmod 4755 theirs' });
  agent('echo 1 >> theirs; touch ours; chmod 4755 ours; mkdir -m 711 d; touch d/x');
  await draft.apply();
  expect(user('stat -c %a theirs ours d')).toBe('4755\n755\n711\n');
});

test('unsaved text is in the copy, takes the changes in its buffer, and is never deleted', async () => {
  const [home, cwd, editor] = [scratchFolder(), scratchFolder({ a: LINES, b: LINES }), new Buffers()];
  const [a, b] = [join(cwd, 'a'), join(cwd, 'b')];
  editor.texts.set(a, `${LINES}six\n`);
  const draft = Draft.start({ home, chatId: 'chat', folders: [cwd], unsaved: new Map(editor.texts) });
  await draft.ready;
  expect([fs.readFileSync(draft.toCopy(a), 'utf8'), await draft.list()]).toEqual([`${LINES}six\n`, []]);

  fs.writeFileSync(draft.toCopy(a), `${LINES}SIX\n`);
  fs.rmSync(draft.toCopy(b));
  editor.texts.set(a, `zero\n${LINES}six\n`).set(b, 'typed');
  expect(await draft.apply({ files: editor })).toMatchObject({ unsaved: [a], reasons: { [b]: 'has unsaved changes' } });
  expect([editor.texts.get(a), fs.readFileSync(a, 'utf8')]).toEqual([`zero\n${LINES}SIX\n`, LINES]);

  fs.writeFileSync(a, editor.texts.get(a));
  editor.texts.clear();
  await draft.undoApply(editor);
  expect(fs.readFileSync(a, 'utf8')).toBe(`zero\n${LINES}six\n`);
});

test('applies are undone in turn, and an undo keeps what the user has done since', async () => {
  const { draft, agent, user, read, at, listed, names } = await drafted({ a: LINES, b: LINES });
  agent('sed -i s/one/ONE/ a');
  await draft.apply();
  agent('sed -i s/two/TWO/ a b; mkdir d; echo new > d/new');
  await draft.apply();
  user('sed -i s/five/FIVE/ a; sed -i s/TWO/mine/ b; echo mine >> d/new');
  const first = await draft.undoApply();
  expect([names(first.restored), names(first.conflicts)]).toEqual([['a'], ['b', 'd/new']]);
  expect(fs.readFileSync(first.earlierCopies[at('b')], 'utf8')).toBe(LINES);

  user('sed -i s/mine/TWO/ b');
  expect(names((await draft.undoApply()).restored)).toEqual(['b']);
  expect(await draft.undoApply()).toMatchObject({ restored: [], conflicts: [at('d/new')] });
  expect(names((await draft.undoApply()).restored)).toEqual(['a']);
  expect([read('a'), read('d/new')]).toEqual([LINES.replace('five', 'FIVE'), 'new\nmine\n']);
  expect([await draft.undoApply(), await listed()]).toEqual([undefined, ['changed a', 'changed b']]);
});

test('an apply can be undone after a discard, and its work is then in the draft again', async () => {
  const { draft, agent, user, cwd, listed } = await drafted({ a: LINES, gone: 'only copy' });
  agent('sed -i s/one/ONE/ a; rm gone; echo typed in the review > new');
  user('sed -i s/five/FIVE/ a');
  const before = treeOf(cwd);
  await draft.apply();
  const applied = treeOf(cwd);
  await draft.discard();
  await draft.undoApply();
  expect([treeOf(cwd), await listed()]).toEqual([before, ['changed a', 'deleted gone', 'created new']]);
  await draft.apply();
  expect(treeOf(cwd)).toEqual(applied);
});

/** Runs `action` on the draft in a process that is killed just before or after its `count`th call of `fs[call]`. */
function killed({ home, cwd }, action, call, count, moment = 'before') {
  const script = `
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    let left = ${count};
    const real = fs.${call};
    fs.${call} = (...args) => {
      if (--left > 0) return real(...args);
      if (${moment === 'after'}) real(...args);
      process.kill(process.pid, 'SIGKILL');
    };
    syncBuiltinESMExports();
    const { Draft } = await import('./src/drafts/draft.ts');
    await Draft.start(${JSON.stringify({ home, chatId: 'chat', folders: [cwd] })}).${action};`;
  const { signal, stderr } = spawnSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script]);
  expect([signal, stderr.toString()]).toEqual(['SIGKILL', '']);
}

test('a copy that kill -9 cut short is not taken for whole', async () => {
  const [home, cwd] = [scratchFolder(), scratchFolder({ a: 'a', b: 'b', c: 'c' })];
  killed({ home, cwd }, 'ready', 'utimesSync', 2);
  const draft = Draft.find(home, 'chat');
  expect([draft.state, await draft.list()]).toEqual(['none', []]);
  draft.begin();
  await draft.ready;
  expect(treeOf(draft.toCopy(cwd))).toEqual(treeOf(cwd));
});

test.each([
  ['before', true],
  ['after', true],
  ['after', false],
])('an apply that is killed %s a write can be undone (finished first: %s)', async (moment, finishes) => {
  const project = await drafted({ a: LINES, b: LINES, c: LINES });
  const { draft, agent, cwd, listed } = project;
  const before = treeOf(cwd);
  agent('echo six | tee -a a b c');
  killed(project, 'apply()', 'renameSync', 2, moment);
  expect(draft.isHalfApplied).toBe(true);
  if (finishes) {
    await draft.apply();
    expect([treeOf(cwd), await listed()]).toEqual([treeOf(draft.toCopy(cwd)), []]);
  }
  await draft.undoApply();
  expect([treeOf(cwd), draft.canUndoApply]).toEqual([before, false]);
  expect(await listed()).toEqual(['changed a', 'changed b', 'changed c']);
});

test('a project that was renamed is not made anew, nor taken for emptied', async () => {
  const { draft, agent, top, listed } = await drafted({ 'shop/a': LINES, 'shop/b': LINES }, { folder: 'shop' });
  agent('rm a; echo new > new');
  await draft.apply({ paths: ['a'] });
  shellIn(top)('mv shop store');
  for (const action of ['apply', 'update', 'undoApply'])
    await expect(draft[action]()).rejects.toThrow('shop has been moved or deleted');
  expect([shellIn(top)('ls'), await listed()]).toEqual(['store\n', ['created new']]);
});
