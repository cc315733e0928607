import { join, relative } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { expect, test } from 'vitest';
import { DiskFiles } from '../../../src/workspace/files/disk-files.js';
import { Search } from '../../../src/workspace/search/search.js';
import { scratchFolder } from '../../support/scratch.js';

async function grep(saved, unsaved, { pattern = 'hit', root = '.', ...query } = {}) {
  const folder = scratchFolder(saved);
  const buffers = new Map(Object.entries(unsaved).map(([name, text]) => [join(folder, name), text]));
  const search = new Search(
    async () => rgPath,
    () => buffers,
  );
  const roots = [join(folder, root)];
  const signal = AbortSignal.timeout(20_000);
  const { matches } = await search.grep({ roots, pattern, limit: 10, files: new DiskFiles(), signal, ...query });
  return matches.map(({ path, line, text }) => `${relative(folder, path)}:${line}:${text}`);
}

test('a buffer stands in for its file, in order among the others', async () => {
  const saved = { a: 'hit', b: 'hit saved', c: 'hit', d: 'hit deleted' };
  expect(await grep(saved, { b: 'new\nhit typed', d: '' })).toEqual(['a:1:hit', 'b:2:hit typed', 'c:1:hit']);
});

test.each(['é$', '(?<=t )\\p{L}', '[[:upper:]]{3}', 'hit', 'Hit'])('%s means what it does on disk', async (pattern) => {
  const text = 'HIT é\r\nhit é\r\nHit\r\n';
  const onDisk = await grep({ a: text }, {}, { pattern });
  expect(onDisk).not.toEqual([]);
  expect(await grep({ a: '' }, { a: text }, { pattern })).toEqual(onDisk);
});

test('secrets, ignored files, other folders and other types stay out unless named', async () => {
  const saved = { '.gitignore': 'built.ts', '.env': '', 'built.ts': '', 'a.md': '', 'src/b.ts': '' };
  const unsaved = { '.env': 'hit', 'built.ts': 'hit', 'a.md': 'hit', 'src/b.ts': 'hit' };
  const source = `${join('src', 'b.ts')}:1:hit`;
  expect(await grep(saved, unsaved)).toEqual(['a.md:1:hit', source]);
  for (const query of [{ glob: '*.ts' }, { glob: 'src/**' }, { root: 'src' }]) {
    expect(await grep(saved, unsaved, query)).toEqual([source]);
  }
  expect(await grep(saved, unsaved, { root: 'built.ts' })).toEqual(['built.ts:1:hit']);
});

test('a large buffer stops at the limit', async () => {
  expect(await grep({ a: '' }, { a: 'hit\n'.repeat(500_000) })).toHaveLength(10);
});
