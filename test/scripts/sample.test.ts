import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copySample } from '../../scripts/start/sample.js';
import { scratchFolder } from '../support/scratch.js';

test('the sample has one failing test, which one character fixes in the file that its task names', async () => {
  const { folder, task } = await copySample(scratchFolder());
  const runTests = () =>
    spawnSync(process.execPath, ['--test', '--test-reporter=tap'], { cwd: folder }).stdout.toString();
  expect(runTests()).toContain('# pass 1\n# fail 1');
  const file = join(folder, /\w+\.js/.exec(task)[0]);
  writeFileSync(file, readFileSync(file, 'utf8').replace('price + ', 'price * '));
  expect(runTests()).toContain('# pass 2\n# fail 0');
});
