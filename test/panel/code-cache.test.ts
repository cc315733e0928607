import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadWithCodeCache } from '../../src/editor/code-cache.js';
import { scratchFolder } from '../support/scratch.js';

const sourceOf = (word) => `module.exports = ['${word}', require('./beside.cjs'), __dirname]; // The last line`;

/** `load` gives the bundle's exports, and whether it found no cache that it could use. */
function bundle() {
  const folder = scratchFolder({ 'bundle.cjs': sourceOf('old'), 'beside.cjs': 'module.exports = 1;' });
  const path = join(folder, 'bundle.cjs');
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const load = async () => {
    const exports = await loadWithCodeCache(path);
    const missed = vi.getTimerCount() > 0;
    vi.runAllTimers();
    return { exports, missed };
  };
  return { folder, path, cache: `${path}.cache`, load };
}

async function cachedBundle() {
  const made = bundle();
  expect(await made.load()).toEqual({ exports: ['old', 1, made.folder], missed: true });
  return made;
}

test('the next load uses the compiled code', async () => {
  const { load, folder } = await cachedBundle();
  expect(await load()).toEqual({ exports: ['old', 1, folder], missed: false });
});

test('the code of other source of the same length is not used', async () => {
  const { load, path, folder } = await cachedBundle();
  writeFileSync(path, sourceOf('new'));
  expect(await load()).toEqual({ exports: ['new', 1, folder], missed: true });
});

test('damaged code is not used', async () => {
  const { load, cache, folder } = await cachedBundle();
  writeFileSync(cache, readFileSync(cache).fill(0, 100));
  expect(await load()).toEqual({ exports: ['old', 1, folder], missed: true });
});

test('a cache that can be neither read nor written does no harm', async () => {
  const { load, cache, folder } = bundle();
  mkdirSync(cache);
  expect((await load()).exports).toEqual(['old', 1, folder]);
});
