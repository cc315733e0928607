import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Ledger } from '../../src/checkpoints/store/ledger.js';
import { chatFolder, prune } from '../../src/checkpoints/store/storage.js';
import { scratchFolder } from '../support/scratch.js';
import { ALL, chat, commitAll, edit, GIT, NOTHING, sh, shellWith, treeOf, write } from './support.js';

const FILES = { 'a.js': 'one\ntwo\nthree\n', 'bb.js': 'one\n', 'lib/c.js': 'c\n', 'notes.md': 'old\n' };
const withoutGit = (cwd) => Object.entries(treeOf(cwd)).filter(([name]) => !name.startsWith('.git/'));

describe.runIf(process.platform !== 'win32')('what is certain', () => {
  test.each([
    'sed -i.bak s/one/ONE/ *.js && cat a.js | wc -l',
    'mkdir -p x/y && mv a.js lib x/y && touch x/z',
    'cp -R lib copy; cp a.js lib; chmod -R 700 lib',
    "cd lib && cat > new.js <<'END'\nconst a = `$(b)`;\nEND",
    'sed s/one/ONE/ a.js > tmp && mv tmp a.js; echo "$HOME" >> bb.js; ln -s a.js link',
  ])("a plain undo takes back %j, and not another program's saves meanwhile", async (command) => {
    const saves = (cwd) => execSync('echo mine > notes.md; echo mine > new.md', { cwd });
    const shell = shellWith(() => saves(cwd));
    const { session, turn, cwd, at } = await chat(FILES, { tools: [shell.tool] });
    const expected = scratchFolder(FILES);
    saves(expected);
    const { files } = await turn(shell.sh(command));
    const uncertain = [at('new.md'), at('notes.md')];
    expect(files.filter(({ duringCommand }) => duringCommand).map(({ path }) => path)).toEqual(uncertain);
    expect(await session.undo()).toMatchObject({ conflicts: [], uncertain, uncovered: [] });
    expect(treeOf(cwd)).toEqual(treeOf(expected));
  });

  test.each([
    ['sed -i.bak s/x/y/ ?.js', 'bb.js'],
    ['touch bb.js', 'bb.js'],
    ['chmod 600 bb.js', 'bb.js'],
    ['mv a.js moved.js', 'moved.js'],
    ['cp a.js lib', 'lib/c.js'],
    ['mv a.js a.js || true', 'a.js'],
    ['rm bb.js', 'bb.js'],
    ['echo x >> bb.js; sleep 0', 'bb.js'],
  ])('%j does not account for a save to %s', async (command, name) => {
    const shell = shellWith(() => fs.appendFileSync(at(name), 'mine\n'));
    const { session, turn, at, read } = await chat(FILES, { tools: [shell.tool] });
    await turn(shell.sh(command));
    expect((await session.undo()).uncertain).toEqual([at(name)]);
    expect(read(name)).toContain('mine');
  });

  test('`all` finishes the turn of a plain undo, and a second plain undo goes on to the turn before', async () => {
    const { session, turn, at, read, entries } = await chat(FILES);
    await turn(edit('notes.md', 'old', 'new'));
    await turn(write('made.js', 'made\n'), sh('rm bb.js; sleep 0; echo formatted > made.js'));
    const preview = await session.preview('undo');
    expect(preview).toMatchObject({ files: [{ label: 'bb.js' }], uncertain: [{ label: 'made.js', deleted: true }] });
    expect(await session.undo()).toEqual({ ...NOTHING, restored: [at('bb.js')], uncertain: [at('made.js')] });
    expect(entries('undo')[0].turns).toMatchObject([{ state: 'partly_undone' }]);
    expect(await session.undo(undefined, ALL)).toEqual({ ...NOTHING, restored: [at('made.js')] });
    await session.redo();
    expect(read('made.js')).toBe('formatted\n');
    expect(await session.undo()).toEqual({ ...NOTHING, uncertain: [at('made.js')] });
    expect(await session.undo()).toEqual({ ...NOTHING, restored: [at('notes.md')] });
    expect(await session.undo(undefined, ALL)).toEqual(NOTHING);
  });
});

describe.runIf(process.platform !== 'win32')('the only copy', () => {
  const STASH = `echo mine >> a.js; ${GIT} stash -q`;
  test.each([
    ['head -c 24000000 /dev/zero > data.csv', 'gzip data.csv', 'data.csv.gz'],
    ['head -c 24000000 /dev/zero > lib/data.csv', 'mv lib moved', 'moved/c.js'],
    [STASH, 'git stash pop', 'a.js'],
    [`${STASH}; echo git stash pop > pop.sh`, 'sh pop.sh', 'a.js'],
    ['git init -q lib', 'mv lib moved', 'moved/c.js'],
    ['echo mine > OUT/report', 'mv OUT/report .', 'report'],
    ['echo mine > OUT/report', 'cat OUT/report >> a.js && rm OUT/report', 'a.js'],
    ['echo mine > OUT/report; sleep 0.1', 'find OUT -type f -exec mv {} a.js ";"', 'a.js'],
    ['mkdir -p build/deep; echo mine > build/deep/x', 'tar cf x.tar build/deep && rm -r build/deep', 'x.tar'],
  ])('after %j, no undo touches the work of %j', async (setUp, command, name) => {
    const { session, turn, cwd, at } = await chat({ ...FILES, '.gitignore': 'build/\n' });
    const outside = scratchFolder();
    commitAll(cwd);
    execSync(setUp.replaceAll('OUT', outside), { cwd });
    await turn(edit('notes.md', 'old', 'new'));
    await turn(sh(command.replaceAll('OUT', outside)));
    const after = treeOf(cwd);
    for (const options of [{}, ALL]) {
      const { restored, uncovered } = await session.undo(undefined, options);
      expect(restored).toEqual([]);
      expect(uncovered).toContainEqual(
        expect.objectContaining({ path: at(name), reason: expect.stringMatching(/only copy/) }),
      );
    }
    expect(treeOf(cwd)).toEqual(after);
    expect((await session.undo()).restored).toEqual([at('notes.md')]);
  });

  test('what such a command overwrote can still be had, and what it deleted comes back by choice', async () => {
    const outside = scratchFolder({ report: 'theirs' });
    const { session, turn, at, read } = await chat(FILES);
    await turn(sh(`mv ${outside}/report a.js; rm notes.md`));
    const { uncertain, uncovered } = await session.undo();
    expect(uncertain).toEqual([at('notes.md')]);
    expect(fs.readFileSync(uncovered.find(({ path }) => path === at('a.js')).earlierCopy, 'utf8')).toBe(FILES['a.js']);
    await session.undo(undefined, ALL);
    expect([read('a.js'), read('notes.md')]).toEqual(['theirs', 'old\n']);
  });

  test('a file that grew past the limit stays, and what it held can be had', async () => {
    const { session, turn, at } = await chat(FILES);
    await turn(sh('truncate -s 24000000 notes.md'));
    const [{ path, earlierCopy }] = (await session.undo(undefined, ALL)).uncovered;
    expect([path, fs.readFileSync(earlierCopy, 'utf8')]).toEqual([at('notes.md'), 'old\n']);
  });

  test.each([
    `${GIT} stash -u`,
    'git checkout -qf --detach; git clean -fq',
    `rm bb.js; ${GIT} commit -qam gone`,
    'mv new.md OUT',
    'mkdir -p build/deep; mv new.md build/deep',
  ])('a plain undo leaves all of %j, and `all` brings the files back', async (command) => {
    const { session, turn, cwd, save, read } = await chat({ ...FILES, '.gitignore': 'build/\n' });
    commitAll(cwd);
    for (const name of ['a.js', 'new.md']) save(name, 'mine\n');
    await turn(sh(command.replace('OUT', scratchFolder())));
    const after = withoutGit(cwd);
    const { uncertain, uncovered } = await session.undo();
    expect([withoutGit(cwd), uncertain.length > 0, uncovered.length > 0]).toEqual([after, true, true]);
    await session.undo(undefined, ALL);
    expect(['a.js', 'new.md', 'bb.js'].map(read)).toEqual(['mine\n', 'mine\n', 'one\n']);
  });

  test('a moved file stays while its old name is taken, and a copy once its source has gone', async () => {
    const { session, turn, at, read, save } = await chat(FILES);
    await turn(sh('mv a.js moved.js'), sh('cp notes.md copy.md'));
    save('a.js', 'another\n');
    fs.rmSync(at('notes.md'));
    const conflicts = [at('a.js'), at('moved.js')];
    expect(await session.undo()).toEqual({ ...NOTHING, conflicts, uncertain: [at('copy.md')] });
    expect(await session.undo(undefined, ALL)).toEqual({ ...NOTHING, conflicts, restored: [at('copy.md')] });
    expect(read('moved.js')).toBe(FILES['a.js']);
  });

  test('reverting a moved file moves it back', async () => {
    const { session, turn, at } = await chat(FILES);
    await turn(sh('mv a.js moved.js'));
    expect((await session.undo({ path: at('moved.js') })).restored).toEqual([at('a.js'), at('moved.js')]);
  });

  test('what `all` removed outlasts the limit of its chat', async () => {
    const { session, turn, home, read } = await chat(FILES);
    const first = await turn(sh('sleep 0; echo perhaps mine > new.md'));
    await session.undo(undefined, ALL);
    await turn(edit('notes.md', 'old', 'new'));
    const ledger = new Ledger(chatFolder(home, session.id));
    ledger.catchUp();
    ledger.trim(0);
    await session.redo(first.turn);
    expect(read('new.md')).toBe('perhaps mine\n');
    expect(fs.existsSync(join(ledger.folder, 'keep'))).toBe(false);
  });

  test('an undone edit is kept past pruning if what it may have copied has gone for good', async () => {
    const outside = scratchFolder({ report: 'mine' });
    const { session, turn, home, read } = await chat();
    await turn(write('report', 'mine'), sh(`rm ${outside}/report`));
    await session.undo();
    const folder = chatFolder(home, session.id);
    for (const path of [join(folder, 'size'), folder]) fs.utimesSync(path, 0, 0);
    await prune(home);
    await session.redo();
    expect(read('report')).toBe('mine');
  });

  test('deleting what undo does not cover keeps no other change of a known command from being undone', async () => {
    const { session, turn, at } = await chat({ ...FILES, 'node_modules/x': 'x' });
    await turn(sh('rm -r node_modules; echo x > a.js'));
    expect(await session.undo()).toMatchObject({ restored: [at('a.js')], uncovered: [{ path: at('node_modules') }] });
  });
});

describe.runIf(process.platform !== 'win32')('what git does not ignore', () => {
  test.each([
    ['src/build', { '.gitignore': 'build/\n!src/build/\n' }, ''],
    ['src/build', { '.gitignore': '\ufeffbuild/\r\n', 'src/.gitignore': '\ufeff!build\r\n' }, ''],
    ['src/build', { '.gitignore': 'build/\n' }, 'git add -f src/build/plan.js'],
    ['test/node_modules', { '.gitignore': '/node_modules\n' }, ''],
  ])('%s is covered under %j %s', async (folder, rules, setUp) => {
    const { session, turn, cwd, at, read } = await chat({ ...rules, [`${folder}/plan.js`]: 'mine', 'build/x': 'x' });
    execSync(`git init -q; ${setUp}`, { cwd });
    const { uncovered } = await turn(sh(`echo gone > ${folder}/plan.js; touch build/y`));
    expect(uncovered).toEqual(folder === 'src/build' ? [at('build')] : []);
    await session.undo();
    expect(read(`${folder}/plan.js`)).toBe('mine');
  });

  test('a folder is covered from when it is no longer ignored', async () => {
    const { session, turn, read, save } = await chat({ '.gitignore': 'build/\n', 'build/plan.js': 'mine' });
    await turn(sh('touch a'));
    save('.gitignore', '');
    await turn(sh('echo gone > build/plan.js'));
    await session.undo();
    expect(read('build/plan.js')).toBe('mine');
  });
});
