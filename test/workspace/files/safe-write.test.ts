import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DiskFiles } from '../../../src/workspace/files/disk-files.js';
import { chat, edit, write } from '../../checkpoints/support.js';
import { childStarter } from '../../engine/crash/support.js';
import { KEY, modelServer, say } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { runTask } from '../../support/task.js';
import { hasProgram, script } from './support.js';

const TEXT = 'one\ntwo\nthree\n';
const fileWith = (content) => join(scratchFolder({ a: content }), 'a');
const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });
const start = childStarter();

/** Lets another program act once, just before this process first calls `name` with arguments that `when` accepts. */
function justBefore(name, when, act) {
  const real = fs[name];
  const restore = () => {
    fs[name] = real;
    syncBuiltinESMExports();
  };
  onTestFinished(restore);
  fs[name] = (...args) => {
    if (when(...args)) {
      restore();
      act();
    }
    return real(...args);
  };
  syncBuiltinESMExports();
}
const isTemporary = (path) => /\.deckhand-.*\.tmp$/.test(path);
const atTemporary = (act) => justBefore('openSync', isTemporary, act);
const atUnlock = (act) => justBefore('unlinkSync', (path) => /\.deckhand-.*\.lock$/.test(path), act);
const atRename = (act) => justBefore('renameSync', isTemporary, act);

function saveByRename(path, text) {
  fs.writeFileSync(`${path}~`, text);
  fs.renameSync(`${path}~`, path);
}

describe.runIf(process.platform !== 'win32')('a save that lands during a write', () => {
  test.each([
    ['in place, as the temporary file is made', atTemporary, fs.writeFileSync],
    ['by a rename, as the temporary file is made', atTemporary, saveByRename],
    ['in place, after the last look', atRename, fs.writeFileSync],
    ['just after the write', atUnlock, (path) => fs.writeFileSync(path, 'ONE\ntwo\nTHREE\n')],
  ])('is merged, and undo leaves it: %s', async (_, moment, save) => {
    const { session, turn, at, read, cwd } = await chat({ a: TEXT });
    moment(() => save(at('a'), 'one\ntwo\nTHREE\n'));
    await turn(edit('a', 'one', 'ONE'));
    expect([read('a'), fs.readdirSync(cwd)]).toEqual(['ONE\ntwo\nTHREE\n', ['a']]);
    await session.undo();
    expect(read('a')).toBe('one\ntwo\nTHREE\n');
  });

  test.each([
    ['the same line', { a: TEXT }, edit('a', 'one', 'ONE')],
    ['a file of the same name', {}, write('a', 'new\n')],
  ])('stays, and the model is told: %s', async (_, files, step) => {
    const cwd = scratchFolder(files);
    atTemporary(() => fs.writeFileSync(join(cwd, 'a'), 'uno\ntwo\nthree\n'));
    expect((await runTask(cwd, [step])).results).toEqual([expect.stringContaining('Not written')]);
    expect(fs.readFileSync(join(cwd, 'a'), 'utf8')).toBe('uno\ntwo\nthree\n');
  });

  test.each(['undo', 'redo'])('outlasts %s', async (direction) => {
    const { session, turn, at, read } = await chat({ a: TEXT });
    await turn(edit('a', 'one', 'ONE'));
    if (direction === 'redo') await session.undo();
    atTemporary(() => fs.appendFileSync(at('a'), 'mine\n'));
    await session[direction]();
    expect(read('a')).toContain('mine\n');
  });

  test('outlasts a write in place', async () => {
    const path = fileWith('old');
    fs.linkSync(path, `${path}.link`);
    justBefore('writeFileSync', isTemporary, () => fs.writeFileSync(path, 'own'));
    await expect(new DiskFiles('follow').write(path, 'new')).rejects.toThrow('changed meanwhile');
    expect(fs.readFileSync(path, 'utf8')).toBe('own');
  });

  test('is kept beside the file if a second save follows it at once', async () => {
    const path = fileWith('old');
    atRename(() => {
      fs.writeFileSync(path, 'first');
      setImmediate(() => fs.writeFileSync(path, 'second'));
    });
    await expect(new DiskFiles().write(path, 'new')).rejects.toThrow('That save is kept as');
    const texts = fs.readdirSync(join(path, '..')).map((name) => fs.readFileSync(join(path, '..', name), 'utf8'));
    expect(texts).toEqual(['second', 'first']);
  });
});

test('two processes with data folders of their own edit one file, and every edit is in it', async () => {
  const numbers = [...Array(80).keys()];
  const cwd = scratchFolder({ a: numbers.map((number) => `old ${number}.\n`).join('') });
  const play = async (parity) => {
    const mine = numbers.filter((number) => number % 2 === parity);
    const server = await modelServer(...mine.map((n) => edit('a', `old ${n}.`, `new ${n}.`)), say('Done.'));
    await start(server, { folders: [cwd], home: scratchFolder() }).exited;
  };
  await Promise.all([play(0), play(1)]);
  expect(fs.readFileSync(join(cwd, 'a'), 'utf8')).toBe(numbers.map((number) => `new ${number}.\n`).join(''));
  expect(fs.readdirSync(cwd)).toEqual(['a']);
}, 120_000);

test('an edit of a hard link leaves its other names alone, and so does its undoing', async () => {
  const stored = fileWith(TEXT);
  const { session, turn, at, read, server } = await chat({});
  fs.linkSync(stored, at('a'));
  await turn(edit('a', 'one', 'ONE'));
  expect([read('a'), fs.readFileSync(stored, 'utf8')]).toEqual(['ONE\ntwo\nthree\n', TEXT]);
  expect(server.toolResults()[0]).toContain('hard link');
  await session.undo();
  await session.redo();
  expect([read('a'), fs.readFileSync(stored, 'utf8')]).toEqual(['ONE\ntwo\nthree\n', TEXT]);
});

describe.runIf(hasProgram('setfacl', '--version') && hasProgram('setfattr', '--version'))('attributes', () => {
  const attributesOf = (path) => [fs.statSync(path).mode, run('getfattr', '--dump', '--match=-', path)];
  const mark = (path) => {
    fs.chmodSync(path, 0o600);
    run('setfacl', '-m', `u:${process.getuid()}:rw`, path);
    run('setfattr', '-n', 'user.origin', '-v', 'here', path);
    return attributesOf(path);
  };

  test.each([1, 2])('stay through an edit, undo and redo (%i names)', async (names) => {
    const { session, turn, at, read } = await chat({ a: TEXT });
    if (names === 2) fs.linkSync(at('a'), at('b'));
    const before = mark(at('a'));
    for (const [step, first] of [
      [() => turn(edit('a', 'one', 'ONE')), 'ONE'],
      [() => session.undo(), 'one'],
      [() => session.redo(), 'ONE'],
    ]) {
      const { ino } = fs.statSync(at('a'));
      await step();
      expect([read('a').slice(0, 3), attributesOf(at('a'))]).toEqual([first, before]);
      expect(fs.statSync(at('a')).ino, 'It is replaced in one step.').not.toBe(ino);
    }
  });

  test("are not gained from the folder's default ACL", async () => {
    const path = fileWith('old');
    const before = attributesOf(path);
    run('setfacl', '-d', '-m', `u:${process.getuid()}:rw`, join(path, '..'));
    await new DiskFiles().write(path, 'new');
    expect(attributesOf(path)).toEqual(before);
  });

  test.runIf(hasProgram('bwrap', '--dev-bind', '/', '/', 'true'))(
    'stay where cp cannot copy them',
    () => {
      const path = fileWith('old');
      const before = mark(path);
      const source = `import { DiskFiles } from './src/workspace/files/disk-files.ts';
      await new DiskFiles().write(process.argv[1], 'new');`;
      const withoutCp = ['--dev-bind', '/', '/', '--ro-bind', '/bin/false', fs.realpathSync('/bin/cp')];
      run('bwrap', ...withoutCp, process.execPath, ...script(source), path);
      expect([fs.readFileSync(path, 'utf8'), attributesOf(path)]).toEqual(['new', before]);
    },
    60_000,
  );
});

test.runIf(process.getuid?.())('a file in a read-only folder is refused', async () => {
  const path = fileWith('old');
  fs.chmodSync(join(path, '..'), 0o555);
  const refusal = await new DiskFiles().checkWrite(path, 'new').catch(({ message }) => message);
  fs.chmodSync(join(path, '..'), 0o755);
  expect(refusal).toContain('read-only folder');
});

test.runIf(hasProgram('strace', '-o', '/dev/null', 'true'))(
  'the journal and the content are flushed before the rename, and the folder after it',
  async () => {
    const [cwd, home] = [scratchFolder({ a: TEXT }), scratchFolder()];
    const server = await modelServer(edit('a', 'one', 'ONE'), say('Done.'));
    const source = `import { openSession } from './test/checkpoints/session.ts';
      const session = openSession(${JSON.stringify({ url: server.url, key: KEY, folders: [cwd], home })});
      await session.prompt({ text: 'Go.' });
      await session.close();`;
    const trace = ['-f', '-y', '--seccomp-bpf', '-e', 'trace=fsync,/^rename'];
    const { stderr } = await promisify(execFile)('strace', [...trace, process.execPath, ...script(source)]);
    const calls = {
      journal: /fsync.*sessions.*\.jsonl>/,
      content: /fsync.*\.deckhand-.*\.tmp>/,
      rename: /rename.*\/a"/,
    };
    const nameOf = (line) =>
      line.includes(`<${cwd}>`) ? 'folder' : (Object.keys(calls).find((name) => calls[name].test(line)) ?? []);
    expect(stderr.split('\n').flatMap(nameOf)).toEqual(['journal', 'content', 'rename', 'folder', 'journal']);
  },
  90_000,
);
