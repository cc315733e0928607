import { realpathSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Draft } from '../../src/drafts/draft.js';
import { Buffers, drafted, INIT, LINES } from './support.js';

test('the base stays exact whatever the user does, and a later process finds it', async () => {
  const { home, agent, user, at } = await drafted({
    a: LINES,
    gone: 'gone\n',
    same: 'same',
    'run.sh': '',
    'd/x': 'x',
    'e/x': 'y',
  });
  agent(`sed -i s/one/ONE/ a; rm gone; touch same; chmod 755 run.sh; printf '\\0\\1\\2' > bin; ln -s a link`);
  // Neither of these changes a file's time or size.
  agent('mv d t; mv e d; mv t e');
  user('rm a; echo other > gone');
  expect(await Draft.find(home, 'chat').changes()).toEqual([
    { path: at('a'), kind: 'changed', before: LINES, after: LINES.replace('one', 'ONE') },
    { path: at('bin'), kind: 'created', before: null, after: null, remark: 'binary file of 1 kB' },
    { path: at('d/x'), kind: 'changed', before: 'x', after: 'y' },
    { path: at('e/x'), kind: 'changed', before: 'y', after: 'x' },
    { path: at('gone'), kind: 'deleted', before: 'gone\n', after: null },
    { path: at('link'), kind: 'created', before: null, after: null, remark: 'link to a' },
    { path: at('run.sh'), kind: 'changed', before: '', after: '', remark: 'mode 755, was 644' },
  ]);
});

test.each([
  ['with git', INIT],
  ['without', ':'],
])('the base’s ignore rules decide what is left out, %s', async (_, setUp) => {
  const { draft, agent, listed, names } = await drafted(
    {
      '.gitignore': '\ufeff*.log\r\ndist/\r\ncache/\r\n',
      'a [1]/.gitignore': '!dist/\n/local\ntmp\n',
      'cache/deep/x': '',
      'node_modules/p/x': '',
      'old.log': '',
    },
    { setUp },
  );
  agent(`echo hidden > .gitignore; mkdir -p dist venv __pycache__ 'a [1]/dist' 'a [1]/b'; echo 1 > cache/deep/x`);
  agent(`touch hidden new.log dist/x venv/pyvenv.cfg __pycache__/x; cd 'a [1]'; touch dist/x local b/local b/tmp`);
  expect(await listed()).toEqual([
    'changed .gitignore',
    'created a [1]/b/local',
    'created a [1]/dist/x',
    'created hidden',
  ]);
  expect(names(await draft.leftOut())).toEqual(['a [1]/b/tmp', 'a [1]/local', 'cache', 'dist', 'new.log', 'venv']);
});

test('what git tracks is never ignored, and its other lists of rules hold', async () => {
  const files = { '.gitignore': 'dist/', 'p/dist/kept': '', 'p/dist/built': '', mine: '*.swp' };
  const setUp = `${INIT} && git add -f p/dist/kept && echo notes > .git/info/exclude && git config core.excludesFile "$PWD/mine"`;
  const { agent, listed } = await drafted(files, { setUp, folder: 'p' });
  agent('echo 1 | tee dist/kept dist/built dist/new notes a.swp');
  expect(await listed()).toEqual(['changed dist/kept']);
});

test('a file that an edit tool changed is in, though it is ignored', async () => {
  const { draft, agent, user, at, read, listed } = await drafted({ '.gitignore': 'local/', 'local/a': LINES });
  user('sed -i s/five/FIVE/ local/a');
  for (const name of ['local/a', 'local/new']) draft.noteEdited(at(name));
  agent('sed -i s/one/ONE/ local/a; echo new > local/new');
  expect([await listed(), await draft.leftOut()]).toEqual([['changed local/a', 'created local/new'], []]);
  await draft.apply();
  expect(read('local/a')).toBe('ONE\ntwo\nthree\nfour\nFIVE\n');
});

test('an edit in a folder that a command has renamed is a new file', async () => {
  const { draft, agent, at, read } = await drafted({ 'old/a': LINES });
  agent('mv old new');
  draft.noteEdited(at('new/a'));
  agent('echo six >> new/a');
  expect([(await draft.apply()).conflicts, read('new/a')]).toEqual([[], `${LINES}six\n`]);
});

test('a name that is not Unicode is named, whichever side has it, and stops nothing', async () => {
  const { draft, agent, listed, names } = await drafted({}, { setUp: `touch "$(printf 'user\\351')"` });
  agent(`touch a "$(printf 'agent\\351')"`);
  expect(await listed()).toEqual(['created a']);
  expect([names(draft.notCopied()), names(await draft.leftOut())]).toEqual([['user\ufffd'], ['agent\ufffd']]);
});

test('what changed since the user last looked, and a dropped file', async () => {
  const { draft, agent, at, listed } = await drafted({ a: 'a\n', b: 'b\n', c: 'c\n', 'd/x': 'x' });
  agent('echo 1 | tee -a a b c');
  await draft.markSeen();
  agent('echo 2 >> a; echo b > b');
  expect(await draft.changes({ sinceSeen: true })).toMatchObject([
    { path: at('a'), before: 'a\n1\n', after: 'a\n1\n2\n' },
    { path: at('b'), before: 'b\n1\n', after: 'b\n' },
  ]);
  agent('rm -r d; mkdir -p new/deep; touch new/deep/x');
  for (const name of ['a', 'd/x', 'new/deep/x']) await draft.drop(at(name));
  expect([await listed(), agent('ls')]).toEqual([['changed c'], 'a\nb\nc\nd\n']);
});

test('a drop never writes through a link that the agent made', async () => {
  const { draft, agent, at, cwd, read } = await drafted({ 'd/x': 'base', 'other/x': 'mine' });
  agent(`rm -r d; ln -s ${cwd}/other d`);
  await expect(draft.drop(at('d/x'))).rejects.toThrow('lies behind a link');
  expect(read('other/x')).toBe('mine');
});

test('an update brings in the user’s newer work, and its conflicts apply only once they are resolved', async () => {
  const files = { both: LINES, apart: LINES, 'old/gone': '', kept: LINES, back: LINES, typed: LINES };
  const { draft, agent, user, at, read, names, listed, reasonsOf } = await drafted(files);
  const editor = new Buffers();
  agent('sed -i s/one/agent/ both apart kept typed; rm back; echo agent > twin');
  user('sed -i s/one/user/ both back; sed -i s/five/user/ apart; rm -r old kept; echo user | tee new twin');
  editor.texts.set(at('typed'), `${LINES}six\n`);

  const update = await draft.update(editor);
  expect(names(update.updated)).toEqual(['apart', 'back', 'both', 'kept', 'new', 'old/gone', 'twin', 'typed']);
  expect(reasonsOf(update).sort()).toEqual([
    'back was deleted in the draft, but the user changed it, so it is back',
    'both has conflict markers',
    'kept was changed in the draft, but the user deleted it',
    'twin has conflict markers',
  ]);
  expect(agent('cat both')).toBe('<<<<<<< draft\nagent\n=======\nuser\n>>>>>>> user\ntwo\nthree\nfour\nfive\n');
  expect(agent('ls; tail -1 typed')).toBe('apart\nback\nboth\nkept\nnew\ntwin\ntyped\nsix\n');
  expect(await listed()).toEqual(['changed apart', 'changed both', 'created kept', 'changed twin', 'changed typed']);

  agent("sed -i '/^[<=>]/d' both");
  expect(reasonsOf(await draft.apply({ files: editor }))).toEqual(['twin still has conflict markers']);
  expect(read('both')).toBe('agent\nuser\ntwo\nthree\nfour\nfive\n');
});

test('an ignored file that a command made is shown and applied by its name, and only so', async () => {
  const { draft, agent, user, at, names, listed } = await drafted({ '.gitignore': 'out\n*.log', 'out/old': '', a: '' });
  agent('mkdir out/deep src; echo 1 | tee out/deep/new out/.env src/a src/a.log');
  expect(names((await draft.patches({ paths: ['src', 'out/deep'] }, () => {})).map(({ path }) => path))).toEqual([
    'out/deep/new',
    'src/a',
  ]);
  expect(await listed()).toEqual(['created src/a']);
  await expect(draft.apply({ paths: ['out/old'] })).rejects.toThrow('no change in out/old');
  expect(await draft.apply({ paths: ['out', 'src/a.log'] })).toMatchObject({
    applied: [at('out/deep/new'), at('src/a.log')],
    held: [at('out/.env')],
  });
  expect(user('cat out/deep/new src/a.log')).toBe('1\n1\n');
  await draft.undoApply();
  expect(user('ls . out')).toBe('.:\na\nout\n\nout:\nold\n');
});

test('a fork leaves out what its source does, and no more', async () => {
  const files = { '.gitignore': '/[a-d]', 'a/x': '', 'b/x': '', 'c/deep/x': '', d: '', same: 'one' };
  const { draft, agent, names, at } = await drafted(files);
  agent('echo 1 > b/x; rm c/deep/x; printf two > same');
  const fork = draft.fork('fork');
  fork.begin();
  await fork.ready;
  expect([names(await fork.leftOut()), await fork.list()]).toEqual([
    ['b', 'c'],
    [{ path: at('same'), kind: 'changed' }],
  ]);
});

test('a new letter case is a change, also where the disk finds a file by either', async () => {
  const { draft, agent, at, listed } = await drafted({ readme: LINES });
  // As on such a disk, both names lead to one file, whose real path has the true one.
  agent('ln readme README');
  const [{ native }, old] = [realpathSync, draft.toCopy(at('readme'))];
  const spy = vi.spyOn(realpathSync, 'native');
  spy.mockImplementation((path) => native(path === old ? draft.toCopy(at('README')) : path));
  expect(await listed().finally(() => spy.mockRestore())).toEqual(['created README', 'deleted readme']);
});
