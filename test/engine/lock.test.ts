import { execFile, spawnSync } from 'node:child_process';
import fs, { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { journalPath } from '../../src/store/home.js';
import { Journal } from '../../src/store/journal.js';
import { tryLock } from '../../src/workspace/files/lock.js';
import { chat, edit } from '../checkpoints/support.js';
import { scratchFolder } from '../support/scratch.js';
import { hasProgram, script } from '../workspace/files/support.js';

const COUNT_UNDER_LOCK = `
  import { readFileSync, writeFileSync } from 'node:fs';
  import { tryLock } from ${JSON.stringify(new URL('../../src/workspace/files/lock.ts', import.meta.url))};
  const [, file] = process.argv;
  for (let done = 0; done < 1000; ) {
    const release = tryLock(file + '.lock');
    if (!release) continue;
    writeFileSync(file, String(Number(readFileSync(file, 'utf8')) + 1), { flag: 'r+' });
    release();
    done++;
  }`;

test('processes that race for a lock, starting from one that a dead process left, never hold it together', async () => {
  const folder = scratchFolder({ count: '0', 'count.lock': String(spawnSync(process.execPath, ['-v']).pid) });
  const args = ['--import=tsx', '--input-type=module', '-e', COUNT_UNDER_LOCK, join(folder, 'count')];
  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, args)));
  expect([readFileSync(join(folder, 'count'), 'utf8'), readdirSync(folder)]).toEqual(['3000', ['count']]);
}, 90_000);

test("a process's own lock holds after the computer has slept", () => {
  const path = join(scratchFolder(), 'lock');
  tryLock(path);
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() + 8 * 3_600_000);
  expect(tryLock(path)).toBeUndefined();
});

test.each([
  ['this process', process.pid],
  ['another living one', process.ppid],
])('a lock from before a reboot is taken, though its id is now that of %s', (_, pid) => {
  const path = join(scratchFolder({ lock: String(pid) }), 'lock');
  expect(tryLock(path)).toBeUndefined();
  utimesSync(path, 1, 1);
  expect(tryLock(path)).toBeTypeOf('function');
});

const canContain = hasProgram('bwrap', '--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', 'true');
const contained = (flags, source) =>
  spawnSync('bwrap', ['--dev-bind', '/', '/', ...flags, process.execPath, ...script(source)], { encoding: 'utf8' });

test.runIf(canContain)(
  'a lock holds against another container, until its holder has long been silent',
  () => {
    const path = join(scratchFolder(), 'lock');
    const take = `import { tryLock } from './src/workspace/files/lock.ts'; console.log(!!tryLock(${JSON.stringify(path)}))`;
    const takeInContainer = () => contained(['--unshare-pid', '--proc', '/proc'], take).stdout;
    const lock = tryLock(path);
    utimesSync(path, new Date(), new Date(Date.now() + 60_000));
    expect([takeInContainer(), lock.isHeld()]).toEqual(['false\n', true]);
    utimesSync(path, new Date(), new Date(Date.now() - 60_000));
    expect([takeInContainer(), lock.isHeld()]).toEqual(['true\n', false]);
    lock();
    expect(existsSync(path)).toBe(true);
  },
  60_000,
);

test('a holder shows that it lives', async () => {
  const path = join(scratchFolder(), 'lock');
  onTestFinished(tryLock(path));
  utimesSync(path, 1, 1);
  await expect.poll(() => statSync(path).mtimeMs, { timeout: 20_000 }).toBeGreaterThan(1000);
}, 30_000);

test('a writer whose lock was taken over adds nothing to the journal', () => {
  const journal = new Journal(scratchFolder(), 'id', []);
  journal.acquire();
  const before = readFileSync(journal.path, 'utf8');
  writeFileSync(`${journal.path}.lock`, '7\ntoken\nanother container');
  expect(() => journal.append({ type: 'notice', text: 'Late.' })).toThrow('taken over');
  journal.release();
  expect(readFileSync(journal.path, 'utf8')).toBe(before);
  expect(() => journal.acquire()).toThrow('in use');
});

test('a turn ends though its lock cannot be removed, and the chat goes on', async () => {
  const { session, turn, home, cwd } = await chat({ a: 'a' });
  const lock = `${journalPath(home, cwd, session.id)}.lock`;
  const { unlinkSync } = fs;
  const restore = () => {
    fs.unlinkSync = unlinkSync;
    syncBuiltinESMExports();
  };
  onTestFinished(restore);
  fs.unlinkSync = (path) => {
    if (path === lock) throw Object.assign(new Error('A virus scanner has it open.'), { code: 'EBUSY' });
    unlinkSync(path);
  };
  syncBuiltinESMExports();
  await turn();
  expect(existsSync(lock)).toBe(true);
  restore();
  await expect.poll(() => tryLock(lock)?.() ?? existsSync(lock), { timeout: 10_000 }).toBe(false);
  expect((await turn(edit('a', 'a', 'b'))).files).toMatchObject([{ label: 'a' }]);
});

test.runIf(canContain)(
  'a read-only home folder is named, with the way out',
  () => {
    const folder = scratchFolder();
    const home = JSON.stringify(join(folder, '.deckhand'));
    const { stdout } = contained(
      ['--ro-bind', folder, folder],
      `import { Journal } from './src/store/journal.ts';
     import { SettingsFile } from './src/store/settings.ts';
     try { new Journal(${home}, 'id', []).acquire(); } catch ({ message }) { console.log(message); }
     await new SettingsFile(${home}).update().catch(({ message }) => console.log(message));`,
    );
    expect(stdout.match(/\.deckhand.*: read-only file system\. Set DECKHAND_HOME/g)).toHaveLength(2);
  },
  60_000,
);
