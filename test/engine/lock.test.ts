import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tryLock } from '../../src/store/lock.js';
import { scratchFolder } from '../support/scratch.js';

const COUNT_UNDER_LOCK = `
  import { readFileSync, writeFileSync } from 'node:fs';
  import { tryLock } from ${JSON.stringify(new URL('../../src/store/lock.ts', import.meta.url))};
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
