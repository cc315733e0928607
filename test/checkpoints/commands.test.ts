import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { call } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { ALL, chat, edit, NOTHING, pausedCommand, sh, treeOf } from './support.js';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const PROJECT = {
  '.gitignore': '.env\n/dist/\n',
  '.gitattributes': '* text eol=crlf filter=missing\n',
  '.env': 'TOKEN=1\n',
  'crlf.txt': 'a\r\nb\nc\r',
  'image.bin': Buffer.from([0, 255, 254, 13, 10, 0]),
  'odd/-rf *\n"é\\': 'odd',
  'nested/.git/HEAD': 'ref: refs/heads/main\n',
  'nested/file': 'nested',
  'build/source.ts': 'source',
  'run.sh': 'echo\n',
  empty: '',
};

describe.runIf(process.platform !== 'win32')('undo of commands', () => {
  test.each([
    'rm -r .env crlf.txt image.bin odd nested/file build run.sh empty link bare',
    'echo x | tee crlf.txt image.bin nested/file odd/* empty; chmod 600 run.sh; chmod 700 odd',
    'mkdir -p a/b/c a/empty; echo x > a/b/c/d; mv odd moved; ln -sfn crlf.txt link',
    'rm -r odd run.sh link; echo x > odd; mkdir run.sh link; echo x > run.sh/in',
    'mv odd elsewhere; ln -s elsewhere odd',
    'ln -f image.bin crlf.txt',
    'printf ECHO | dd of=run.sh conv=notrunc; touch -r empty run.sh',
  ])('brings back exact bytes, and so does redo: %s', async (command) => {
    const { session, turn, cwd } = await chat(PROJECT);
    execSync('chmod 751 run.sh; chmod 600 .env; ln -s run.sh link; mkdir -m 550 bare', { cwd });
    const before = treeOf(cwd);
    await turn(sh(command));
    const after = treeOf(cwd);
    expect(after).not.toEqual(before);
    const preview = await session.preview('undo');
    const restored = [...preview.files, ...preview.uncertain].map(({ path }) => path).sort();
    expect(await session.undo(undefined, ALL)).toEqual({ ...NOTHING, restored });
    expect(treeOf(cwd)).toEqual(before);
    expect((await session.redo()).conflicts).toEqual([]);
    expect(treeOf(cwd)).toEqual(after);
  });

  test('any series of turns is undone and redone through the same states', async () => {
    const name = fc.constantFrom('a', 'b', 'a/c', 'b/c', 'a/c/d');
    const verb = fc.constantFrom('rm -rf', 'mkdir -p', 'echo $$ >>', 'chmod 700', 'ln -s nowhere', 'mv b', 'cp -R a');
    const command = fc.array(fc.tuple(verb, name), { minLength: 1, maxLength: 4 });
    const turns = fc.array(fc.array(command, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(turns, async (script) => {
      const { session, turn, cwd } = await chat({ 'a/c': 'c\n', b: 'b\n' });
      const states = [treeOf(cwd)];
      for (const commands of script) {
        const steps = commands.map((parts) => sh(`${parts.map((part) => part.join(' ')).join('; ')}; true`));
        if (await turn(...steps)) states.push(treeOf(cwd));
      }
      for (const [step, expected] of [
        ['undo', states.toReversed()],
        ['redo', states],
      ]) {
        for (const state of expected.slice(1)) {
          expect((await session[step](undefined, ALL)).conflicts).toEqual([]);
          expect(treeOf(cwd)).toEqual(state);
        }
      }
    });
    await fc.assert(property, { seed: 4, numRuns: Number(process.env.UNDO_RUNS ?? 15) });
  }, 600_000);

  test('names what it does not cover, and never takes a folder that was skipped for a new one', async () => {
    const initial = {
      ...PROJECT,
      'dist/out.js': 'out',
      'node_modules/x/y': 'y',
      'env/pyvenv.cfg': '',
      'env/lib': 'lib',
      big: '',
    };
    const { session, turn, at, read } = await chat(initial);
    fs.truncateSync(at('big'), 3e9);
    const entry = await turn(sh('rm -r big dist node_modules nested/.git env/pyvenv.cfg'));
    expect(entry.uncovered).toEqual(['big', 'dist', 'env', 'nested/.git', 'node_modules'].map(at));
    expect(entry.files).toEqual([]);
    await session.undo();
    expect(read('env/lib')).toBe('lib');
  });

  test('restores a file with two names', async () => {
    const { session, turn, at, read } = await chat({ a: 'a' });
    fs.linkSync(at('a'), at('b'));
    await turn(sh('echo more >> a'));
    expect(await session.undo()).toEqual({ ...NOTHING, restored: [at('a'), at('b')] });
    expect([read('b'), fs.statSync(at('b')).nlink]).toEqual(['a', 2]);
  });

  test("covers every folder and an outside tool, and leaves out the user's changes between commands", async () => {
    const folders = [scratchFolder({ a: 'a', mine: 'old' }), scratchFolder({ b: 'b' })];
    const tool = {
      name: 'wipe',
      description: 'Wipes.',
      kind: 'act',
      schema: z.object({}),
      prepare: async () => ({
        subject: 'wipe',
        effects: [{ kind: 'external', tool: 'wipe', input: {}, trusted: true, readOnly: false }],
        run: async () => ({ text: String(fs.renameSync(join(folders[1], 'b'), join(folders[1], 'c'))) }),
      }),
    };
    const { session, turn, read, save } = await chat({}, { folders, tools: [tool], home: join(folders[0], 'data') });
    await turn(sh('rm a'), () => save('mine', 'new') ?? call('wipe', {}));
    const restored = [join(folders[0], 'a'), join(folders[1], 'b')].sort();
    expect(await session.undo()).toEqual({ ...NOTHING, restored, uncertain: [join(folders[1], 'c')] });
    expect(read('mine')).toBe('new');
  });

  test("leaves out the editor's saves while a command runs", async () => {
    const { session, turn, at, read, save } = await chat({ both: LINES, mine: 'old', 'lib/a': 'a' });
    const userDoes = async (names, action) => {
      for (const name of names) await session.noteUserChange(at(name), 'before');
      action();
      for (const name of names) await session.noteUserChange(at(name), 'after');
      await new Promise(setImmediate);
    };
    const command = pausedCommand("printf 'ONE\\ntwo\\nthree\\nfour\\nfive\\n' > both", async () => {
      await userDoes(['both'], () => save('both', read('both').replace('five', 'mine')));
      await userDoes(['mine'], () => save('mine', 'new'));
      await userDoes(['lib', 'src'], () => fs.renameSync(at('lib'), at('src')));
    });
    await turn(command);
    expect(await session.undo(undefined, ALL)).toEqual({ ...NOTHING, restored: [at('both')] });
    expect([read('both'), read('mine'), read('src/a')]).toEqual([LINES.replace('five', 'mine'), 'new', 'a']);
  });

  test("leaves out another chat's edits and commands", async () => {
    const one = await chat({ both: LINES, theirs: 'old' });
    const other = await chat({}, { folders: [one.cwd], home: one.home });
    const meanwhile = () => other.turn(edit('both', 'one', 'ONE'), sh('echo new > theirs; touch made'));
    await one.turn(pausedCommand('echo six >> both', meanwhile));
    expect(await one.session.undo(undefined, ALL)).toEqual({ ...NOTHING, restored: [one.at('both')] });
    expect([one.read('both'), one.read('theirs')]).toEqual([LINES.replace('one', 'ONE'), 'new\n']);
    await other.session.undo();
    expect([one.read('both'), one.read('theirs'), fs.existsSync(one.at('made'))]).toEqual([LINES, 'old', false]);
  });

  test('covers a background command while it is waited for, and says so', async () => {
    const { session, turn, entries, read } = await chat({ a: 'a' });
    const gate = join(scratchFolder(), 'go');
    const start = sh(`while [ ! -e ${gate} ]; do echo .; sleep 0.05; done; rm a`, { is_background: true });
    const isWaitedFor = () => entries('tool_output').some(({ callId }) => callId !== entries('tool_start')[0].callId);
    const poll = setInterval(() => isWaitedFor() && fs.writeFileSync(gate, ''), 10);
    onTestFinished(() => clearInterval(poll));
    await turn(start, call('background_command', { id: 1, wait: 20_000 }));
    expect(entries('notice')).toMatchObject([{ text: expect.stringContaining('background') }]);
    await session.undo();
    expect(read('a')).toBe('a');
  });
});
