import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hashOf } from '../../src/checkpoints/store/blobs.js';
import { chatFolder } from '../../src/checkpoints/store/storage.js';
import { scratchFolder } from '../support/scratch.js';
import { ALL, chat, commitAll, edit, NOTHING, sh, treeOf, write } from './support.js';

const FILES = { a: 'top\nmy function\nend\n', b: 'b\n', 'lib/c': 'c\n' };
const cut = edit('a', 'my function', 'import moved');
const paste = write('moved', 'module\n  my function\n');

describe('lines that edits moved to another file', () => {
  test('stay there while they cannot return, until the user chooses', async () => {
    const { session, turn, at, read, save } = await chat(FILES);
    await turn(cut, paste, edit('b', 'b', 'B'));
    save('a', read('a').replace('import', 'mine'));
    const conflicts = [at('a')];
    expect(await session.undo()).toEqual({ ...NOTHING, restored: [at('b')], conflicts, uncertain: [at('moved')] });
    expect(await session.undo(undefined, ALL)).toEqual({ ...NOTHING, restored: [at('moved')], conflicts });
  });

  test('stay there while a later turn stands that cut them', async () => {
    const { session, turn, at } = await chat(FILES);
    const first = await turn(paste);
    await turn(cut);
    expect(await session.undo(first.turn)).toEqual({ ...NOTHING, uncertain: [at('moved')] });
    expect((await session.undo({ fromTurn: first.turn })).restored).toEqual([at('a'), at('moved')]);
  });

  test("may go if they were the agent's own", async () => {
    const { session, turn, at } = await chat(FILES);
    const first = await turn(edit('a', 'top', 'header'), write('new', 'header\n'));
    await turn(edit('a', 'header', 'title'));
    expect((await session.undo(first.turn)).restored).toEqual([at('new')]);
  });
});

describe.runIf(process.platform !== 'win32')('the work of commands', () => {
  test.each([
    ['git diff > copy', 'git checkout a'],
    ['git diff | tee copy', 'git checkout a'],
    ['grep -r mine . --include=a > copy', 'git checkout a'],
    ['ln a copy', 'rm a'],
  ])('a plain undo leaves what %j made, after the user runs %j', async (command, then) => {
    const { session, turn, cwd, at, read, save } = await chat(FILES);
    commitAll(cwd);
    save('a', 'mine\n');
    await turn(sh(command));
    execSync(then, { cwd, stdio: 'ignore' });
    expect(await session.undo()).toEqual({ ...NOTHING, uncertain: [at('copy')] });
    expect(read('copy')).toContain('mine');
  });

  test.each([
    [[cut, sh('cp a copy')]],
    [[cut, sh('sed -i.bak s/b/B/ b && grep top a; echo x >> b && git diff')]],
    [[write('piece', 'x\n'), sh('cat piece >> b'), sh('rm piece')]],
    [[sh('set -euo pipefail; mkdir -p x/{y,z}/{1,2} && mv b{,.bak}')]],
  ])('a plain undo takes back all of ordinary turn %#', async (steps) => {
    const { session, turn, cwd } = await chat(FILES);
    commitAll(cwd);
    const filesNow = () => Object.entries(treeOf(cwd)).filter(([name]) => !name.startsWith('.git/'));
    const before = filesNow();
    await turn(...steps);
    expect(await session.undo()).toMatchObject({ conflicts: [], uncertain: [], uncovered: [] });
    expect(filesNow()).toEqual(before);
  });

  test.each([
    ['mv b 0', [], ['0', 'b']],
    ['mv b 0; echo new > b', [], ['0', 'b']],
    ['mv b a', [], ['a', 'b']],
    ['mv b 0; touch x', ['x'], ['0', 'b']],
  ])('after %j, a file that cannot be put back stays where it is, and the cause is told', async (command, go, stay) => {
    const { session, turn, home, at, read } = await chat(FILES);
    await turn(...command.split('; ').map((part) => sh(part)));
    const blob = join(chatFolder(home, session.id), 'blobs', hashOf(FILES.b));
    fs.writeFileSync(blob, '?\n');
    expect(await session.undo()).toMatchObject({
      restored: go.map(at),
      conflicts: stay.map(at),
      uncovered: [{ path: at('b'), reason: 'A checkpoint is damaged' }],
    });
    expect(read(stay[0])).toBe(FILES.b);
    fs.writeFileSync(blob, FILES.b);
    expect((await session.undo()).restored).toEqual(stay.map(at));
  });

  test.each(['cp b a', 'rm a'])('what %j took can be had after a conflict', async (command) => {
    const { session, turn, at, save } = await chat(FILES);
    await turn(sh(command));
    save('a', 'mine\n');
    const { conflicts, earlierCopies } = await session.undo();
    expect([conflicts, fs.readFileSync(earlierCopies[at('a')], 'utf8')]).toEqual([[at('a')], FILES.a]);
  });

  test('what the user added to a moved file does not end up in the file that it replaced', async () => {
    const { session, turn, at, read, save } = await chat(FILES);
    await turn(sh('mv a b'));
    save('b', `${FILES.a}mine\n`);
    const { restored, conflicts, earlierCopies } = await session.undo();
    expect([restored, conflicts, read('b')]).toEqual([[at('a')], [at('b')], `${FILES.a}mine\n`]);
    expect(fs.readFileSync(earlierCopies[at('b')], 'utf8')).toBe(FILES.b);
  });

  test('a file comes back although the command had git ignore its folder', async () => {
    const { session, turn, read } = await chat({ 'build/plan': 'mine', 'build/list': 'mine too' });
    await turn(sh('echo build > .gitignore; rm build/plan; echo > build/list'));
    await session.undo();
    expect([read('build/plan'), read('build/list')]).toEqual(['mine', 'mine too']);
  });

  test.each([
    ['cp b OUT', /outside/],
    ['cp -R lib OUT', /outside/],
    ['cp a link', /outside/],
    ['echo x | tee link', /outside/],
    ['cp b dist/deep', /build output/],
    ['git branch -D feature/x', /repository/],
    ['git pack-refs --all; git tag -d v1', /repository/],
    ['git -C nested symbolic-ref HEAD refs/heads/other', /repository/],
    ['rm -rf nested/.git', /repository that was deleted/],
  ])('undo names what %j did, and takes no other turn in its place', async (command, reason) => {
    const outside = scratchFolder({ b: 'mine', 'lib/c': 'mine' });
    const { session, turn, cwd } = await chat({ ...FILES, '.gitignore': 'dist\n', 'dist/deep/b': 'built' });
    commitAll(cwd);
    execSync(`ln -s ${outside}/b link; git branch feature/x; git tag v1; git init -q nested`, { cwd });
    await turn(cut);
    await turn(sh(command.replace('OUT', outside)));
    expect(await session.undo()).toMatchObject({
      restored: [],
      uncovered: [{ reason: expect.stringMatching(reason) }],
    });
  });

  test.runIf(process.platform === 'linux')('a name that is not Unicode is not called build output', async () => {
    const { session, turn, at } = await chat(FILES);
    fs.writeFileSync(Buffer.from(at('lib/café'), 'latin1'), 'mine');
    await turn(sh('rm -r lib'));
    expect((await session.undo()).uncovered).toMatchObject([{ reason: expect.stringContaining('not copied') }]);
  });
});

test('a plain undo says when the checkpoints are gone', async () => {
  const first = await chat(FILES);
  await first.turn(cut);
  await first.session.close();
  fs.rmSync(join(first.home, 'checkpoints'), { recursive: true });
  const { session } = await chat({}, { folders: [first.cwd], home: first.home, id: first.session.id });
  await expect(session.undo()).rejects.toThrow('no longer kept');
});
