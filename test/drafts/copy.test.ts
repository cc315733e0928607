import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Draft } from '../../src/drafts/draft.js';
import { DRAFT_LIMITS } from '../../src/drafts/storage.js';
import { TreeCopy } from '../../src/drafts/tree-copy.js';
import { treeOf } from '../checkpoints/support.js';
import { scratchFolder } from '../support/scratch.js';
import { drafted, INIT, LINES, shellIn } from './support.js';

test('the copy has all that the user has, and shares no file with the project', async () => {
  const { draft, cwd, at, agent, read, listed } = await drafted(
    {
      'run.sh': 'x',
      'node_modules/p/index.js': 'p',
      '.gitignore': 'node_modules',
      'big.bin': Buffer.alloc(2 ** 21, 1),
    },
    { setUp: 'chmod 750 run.sh; touch -d 2020-01-01 run.sh; mkdir empty; ln -s run.sh near; ln run.sh hard' },
  );
  expect(treeOf(draft.toCopy(cwd))).toEqual(treeOf(cwd));
  expect(fs.statSync(draft.toCopy(at('run.sh'))).mtimeMs).toBe(fs.statSync(at('run.sh')).mtimeMs);
  expect(await listed()).toEqual([]);
  agent('echo y >> hard; echo y >> big.bin');
  expect([read('hard'), await listed()]).toEqual(['x', ['changed big.bin', 'changed hard']]);
  await draft.drop(at('big.bin'));
  expect(await listed()).toEqual(['changed hard']);
});

test('an absolute link into the project leads into the copy, and can still be deleted', async () => {
  const { draft, agent, read, listed, at } = await drafted({ 'lib/a': 'a' }, { setUp: 'ln -s "$PWD/lib" far' });
  agent('echo b > far/a; rm far');
  expect([read('lib/a'), await listed()]).toEqual(['a', ['deleted far', 'changed lib/a']]);
  expect((await draft.apply()).applied).toEqual([at('far'), at('lib/a')]);
  await draft.undoApply();
  expect(fs.readlinkSync(at('far'))).toBe(at('lib'));
});

test('the data folder is not copied into itself, and a folder inside another shares its copy', async () => {
  const cwd = scratchFolder({ 'sub/a': 'a', 'data/settings.json': '{}' });
  const draft = Draft.start({ home: join(cwd, 'data'), chatId: 'chat', folders: [join(cwd, 'sub'), cwd] });
  await draft.ready;
  expect(fs.readdirSync(draft.toCopy(cwd))).toEqual(['sub']);
  fs.writeFileSync(join(draft.roots[0].copy, 'a'), 'b');
  expect(await draft.list()).toEqual([{ path: join(cwd, 'sub/a'), kind: 'changed' }]);
  expect((await draft.update()).updated).toEqual([]);
});

const AGENT_GIT =
  'echo more >> a && git commit -qam agent && git branch agents && git config x.y z && git worktree prune';
test.each([
  ['a repository', '', `${INIT} && git worktree add -q sub/tree && echo sub/tree > .git/info/exclude`],
  ['a subfolder', 'sub', INIT],
  ['a linked worktree', 'tree', `${INIT} && git worktree add -q tree`],
  ['a subfolder of a linked worktree', 'tree/sub', `${INIT} && git worktree add -q tree`],
  [
    'a worktree of a bare repository',
    'tree',
    `${INIT} && git clone -q --bare . bare && git -C bare worktree add -q ../tree`,
  ],
  ['a clone that borrows objects', 'clone', `${INIT} && git clone -q --shared . clone`],
  ['a repository that names its work tree', '', `${INIT} && git config core.worktree "$PWD"`],
])('git is the draft’s own in %s', async (_, folder, setUp) => {
  const { top, agent, listed } = await drafted({ a: LINES, 'sub/a': LINES }, { setUp, folder });
  const before = treeOf(top);
  expect(agent('git status --short; git log --format=%s')).toBe('start\n');
  agent(AGENT_GIT);
  expect(agent('git status --short; git show --format=%s --shortstat')).toMatch(/^agent\n\n 1 file changed, 1 ins/);
  if (folder === '' && setUp.includes('sub/tree'))
    agent(`cd sub/tree && ${AGENT_GIT.replace('agents', 'more')} && git reset -q --hard HEAD~`);
  expect(treeOf(top)).toEqual(before);
  expect(await listed()).toEqual(['changed a']);
});

test('under a git hook, whose variables name the user’s index, that is left alone', async () => {
  const top = scratchFolder({ a: LINES, 'sub/a': LINES });
  shellIn(top)(INIT);
  const before = treeOf(top);
  vi.stubEnv('GIT_DIR', join(top, '.git'));
  vi.stubEnv('GIT_INDEX_FILE', join(top, '.git/index'));
  const draft = Draft.start({ home: scratchFolder(), chatId: 'chat', folders: [join(top, 'sub')] });
  await draft.ready.finally(() => vi.unstubAllEnvs());
  expect([treeOf(top), shellIn(draft.roots[0].copy)('git status --short')]).toEqual([before, '']);
});

const SUBMODULE = 'git -c protocol.file.allow=always submodule -q';
test.each([
  ['main', 'mod'],
  ['main/mod', '.'],
  ['tree', 'mod'],
])('a submodule’s git is the draft’s own too, from %s', async (folder, module) => {
  const setUp = [
    `(cd lib && ${INIT})`,
    `cd main && ${INIT} && ${SUBMODULE} add ../lib mod && git commit -qm mod`,
    `git worktree add -q ../tree && cd ../tree && ${SUBMODULE} update --init`,
  ].join(' && ');
  const files = { 'lib/a': LINES, 'lib/.gitignore': '*.log', 'main/.gitignore': '*.txt' };
  const { top, agent, listed } = await drafted(files, { setUp, folder });
  const before = treeOf(top);
  expect(agent('git status --short')).toBe('');
  agent(`cd ${module} && ${AGENT_GIT} && touch new.log new.txt`);
  expect(treeOf(top)).toEqual(before);
  expect(await listed()).toEqual([`changed ${join(module, 'a')}`, `created ${join(module, 'new.txt')}`]);
});

test('a repository that ignores the project is none of its business', async () => {
  const files = { '.gitignore': '*\n!.gitignore', 'project/a': LINES };
  const { agent, listed } = await drafted(files, { setUp: INIT, folder: 'project' });
  expect(agent('touch b; ls -A')).toBe('a\nb\n');
  expect(await listed()).toEqual(['created b']);
});

test('nothing that the agent puts in git’s settings runs when the draft is listed, applied or committed', async () => {
  const { draft, agent, user } = await drafted({ a: LINES }, { setUp: INIT });
  const ran = join(scratchFolder(), 'ran');
  agent(`echo more >> a; echo '* filter=f' > .git/info/attributes; git config filter.f.clean 'touch ${ran}'`);
  agent(
    `git config core.fsmonitor 'touch ${ran}'; printf '#!/bin/sh\ntouch ${ran}' > .git/hooks/reference-transaction`,
  );
  agent('chmod +x .git/hooks/*');
  draft.noteEdited(join(draft.roots[0].copy, '.git/config'));
  await draft.commit({ branch: 'b', message: 'm' });
  await draft.update();
  expect((await draft.apply()).applied).toHaveLength(1);
  user('git status');
  expect(fs.existsSync(ran)).toBe(false);
});

test.each([
  [{ entries: 3 }, /too large for a draft: it holds over 3 files, the most in .*many\./],
  [{ bytes: 100_000 }, /too large for a draft: it holds over 98 kB, the most in .*big\./],
  [{ spareBytes: 2 ** 60 }, /The disk is too full for a draft: it needs .* GB, and .* is free/],
])('a project beyond %o is refused, and leaves no copy', async (limit, refusal) => {
  const cwd = scratchFolder({ 'many/a': '', 'many/b': '', 'many/c': '', big: 'x'.repeat(200_000) });
  const limits = { ...DRAFT_LIMITS, ...limit };
  const draft = Draft.start({ home: scratchFolder(), chatId: 'chat', folders: [cwd], limits });
  await expect(draft.ready).rejects.toThrow(refusal);
  await expect(draft.apply()).rejects.toThrow(refusal);
  expect([draft.state, fs.readdirSync(draft.folder)]).toEqual(['none', ['draft.json']]);
});

test('a copy that has lost its folder is not taken for one that deleted every file', async () => {
  const { draft, cwd, listed } = await drafted({ a: LINES });
  fs.rmSync(draft.toCopy(cwd), { recursive: true });
  expect(await listed()).toEqual([]);
  await expect(draft.apply()).rejects.toThrow('This draft has no copy');
  expect(draft.begin()).toBe(true);
  await draft.ready;
  expect(shellIn(draft.toCopy(cwd))('cat a')).toBe(LINES);
});

test('a discard frees the storage, also while the copy is made, and deleting leaves nothing', async () => {
  const { draft, home, agent, listed } = await drafted({ big: 'x'.repeat(500_000) });
  agent('mkdir -p cache/mod; touch cache/mod/a; chmod 555 cache/mod');
  await draft.markSeen();
  expect(await draft.size()).toBeGreaterThan(1_000_000);
  await draft.discard();
  draft.begin();
  await draft.discard();
  expect(await draft.size()).toBeLessThan(20_000);
  expect([Draft.find(home, 'chat').state, await listed()]).toEqual(['none', []]);
  await Draft.delete(home, 'chat');
  expect(fs.readdirSync(join(home, 'drafts'))).toEqual([]);
});

/** Starts a draft, and has the user run `script` once all is listed and nothing is copied yet. */
function startedDuring(cwd, script) {
  const { run } = TreeCopy.prototype;
  const spy = vi.spyOn(TreeCopy.prototype, 'run').mockImplementationOnce(function (place) {
    shellIn(cwd)(script);
    return run.call(this, place);
  });
  onTestFinished(() => spy.mockRestore());
  return Draft.start({ home: scratchFolder(), chatId: 'chat', folders: [cwd] });
}

test.each([
  ['commits', 'echo new > d/new && git add -A && git commit -qm new'],
  ['packs the repository', 'git gc -q'],
  ['switches branch', 'git checkout -q other'],
])('the copy and its git are whole if the user %s while they are made', async (_, script) => {
  const cwd = scratchFolder({ a: LINES, 'd/x': 'x', 'e/deep/y': 'y' });
  shellIn(cwd)(`${INIT} && git checkout -qb other && git rm -qr a e && mkdir a && touch a/z e && ln -sf ../e d/x`);
  shellIn(cwd)('git add -A && git commit -qm other && git checkout -q main');
  const draft = startedDuring(cwd, script);
  await draft.ready;
  const state =
    "git fsck && git status -sb && git log --format=%s && find . -name .git -prune -o -printf '%p %y\\n' | sort";
  expect([shellIn(draft.toCopy(cwd))(state), await draft.list()]).toEqual([shellIn(cwd)(state), []]);
});

test('a project that is renamed while it is copied gets no draft', async () => {
  const cwd = join(scratchFolder({ 'shop/a': LINES }), 'shop');
  await expect(startedDuring(cwd, 'mv ../shop ../store').ready).rejects.toThrow('has been moved or deleted');
});

test.each(['a file', "a fork's file", 'the base'])('what a power cut has emptied is no change: %s', async (what) => {
  const { draft: source, home, at, read } = await drafted({ a: LINES });
  const chatId = what.includes('fork') ? 'fork' : 'chat';
  const draft = chatId === 'fork' ? source.fork(chatId) : source;
  draft.begin();
  await draft.ready;
  const [index, file] = [join(draft.folder, 'copy/base.json'), draft.toCopy(at('a'))];
  const stamp = (stats) => `${stats.mtimeMs},${stats.ctimeMs}`;
  const before = stamp(fs.statSync(file));
  fs.truncateSync(what === 'the base' ? index : file);
  // A power cut leaves a file's times as they were.
  fs.writeFileSync(index, fs.readFileSync(index, 'utf8').replace(before, stamp(fs.statSync(file))));
  await expect(Draft.find(home, chatId).apply()).rejects.toThrow(/draft is damaged.* Rescue what you need/);
  expect(read('a')).toBe(LINES);
});
