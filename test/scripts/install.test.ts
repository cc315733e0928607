import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { writeProgram } from './support.js';

const SCRIPT = fileURLToPath(new URL('../../scripts/install.mjs', import.meta.url));
const lockfile = (packages) => JSON.stringify({ packages });
const A = { 'node_modules/a': { version: '1.0.0' } };
const LOCKED = {
  'package-lock.json': lockfile({ '': {}, ...A, 'node_modules/mac': { version: '1', optional: true } }),
};
const installed = (packages) => ({
  'node_modules/.package-lock.json': lockfile(packages),
  ...Object.fromEntries(Object.keys(packages).map((path) => [`${path}/package.json`, '{}'])),
});

test.skipIf(process.platform === 'win32').each([
  ['is up to date', installed(A), false],
  ['is missing', {}, true],
  ['was cut short', { 'node_modules/a/package.json': '{}' }, true],
  ['lacks a package', installed({}), true],
  ['lost a folder', { 'node_modules/.package-lock.json': lockfile(A) }, true],
  ['has another version', installed({ 'node_modules/a': { version: '0.9.0' } }), true],
  ['has a package too many', installed({ ...A, 'node_modules/b': { version: '1.0.0' } }), true],
])('when node_modules %s', (_, files, installs) => {
  const bin = scratchFolder();
  writeProgram(bin, 'npm', "console.log('npm', args[0]); process.exit(7);");
  const cwd = scratchFolder({ ...LOCKED, ...files });
  const { stdout, status } = spawnSync(process.execPath, [SCRIPT], { cwd, env: { PATH: bin }, encoding: 'utf8' });
  expect([stdout.includes('npm ci'), status]).toEqual(installs ? [true, 7] : [false, 0]);
});
