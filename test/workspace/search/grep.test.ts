import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { grepSearchTool } from '../../../src/tools/grep-search.js';
import { Search } from '../../../src/workspace/search/search.js';
import { scratchFolder } from '../../support/scratch.js';
import { eventually, isRunning, listedPids, openWorkspace } from '../shell/support.js';

const grepIn = async (folders, input) => (await openWorkspace(folders).use(grepSearchTool, input)).text;
const grep = (files, input) => grepIn([scratchFolder(files)], input);

test('lines come in order under their file, from every folder', async () => {
  const first = scratchFolder({ 'b.ts': 'x\nhit 1\n  hit 2', 'é [id]/a:1\n.ts': '12:HIT é', '.a': 'hit' });
  const second = scratchFolder({ c: 'hit' });
  expect(await grepIn([first, second], { pattern: 'hit' })).toBe(
    `.a\n1:hit\nb.ts\n2:hit 1\n3:  hit 2\né [id]/a:1\n.ts\n1:12:HIT é\n${join(second, 'c')}\n1:hit`,
  );
});

test.each([
  ['a leading dash', '--files', 'use --files', '1:use --files'],
  ['a capital', 'Foo', 'foo\nFoo', '2:Foo'],
  ['look-ahead', 'a(?!b)', 'ab\nac', '2:ac'],
  ['an empty match', '$', 'last', '1:last'],
  ['a class without line ends', 'a[^\\n]c', 'abc', '1:abc'],
  ['Windows line ends', 'end$', 'the end\r\nendless\r\n', '1:the end'],
  ['a byte order mark', '^é', '\ufeffé', '1:é'],
  ['UTF-16', 'é', Buffer.from('\ufeffx\r\né', 'utf16le'), '2:é'],
  ['Windows-1252', 'café|x', iconv.encode('café\nx é', 'windows-1252'), '1:café\n2:x é'],
  ['an ASCII word in Windows-1252', 'int n', iconv.encode('int n; // café', 'windows-1252'), '1:int n; // café'],
  ['a wildcard over an accent', 'caf.*end', iconv.encode('x\ncafé end', 'windows-1252'), '2:café end'],
  ['a word with an accent', '^\\w+$', iconv.encode('- x\ncafé', 'windows-1252'), '2:café'],
  ['lone carriage returns', 'two', 'one\rtwo\rthree', '2:two'],
  ['a NUL far into a text', 'hit', `${'x\n'.repeat(50_000)}\0\nhit`, '50002:hit'],
  ['Windows-1251', 'мир', iconv.encode('x\n// привет мир', 'windows-1251'), '2:// привет мир'],
  ['Shift JIS', '日本語', iconv.encode('これは日本語のコメントです', 'shift_jis'), '1:これは日本語のコメントです'],
])('%s', async (_name, pattern, content, expected) => {
  expect(await grep({ '-': content }, { pattern })).toBe(`-\n${expected}`);
  expect(await grep({ '-': content }, { pattern, path: '-' })).toBe(`-\n${expected}`);
});

test('files in several encodings keep their own line numbers, and half a character is no match', async () => {
  const files = {
    a: iconv.encode('é\r\nx @ é', 'windows-1252'),
    b: iconv.encode('これは日本語のコメントです。ァ\n', 'shift_jis'),
    c: iconv.encode('@ привет мир\n', 'windows-1251'),
  };
  expect(files.b.includes('@')).toBe(true);
  expect(await grep(files, { pattern: '@' })).toBe('a\n2:x @ é\nc\n1:@ привет мир');
});

test('a file that is too large to decode is named', async () => {
  const big = Buffer.concat([Buffer.from('hit caf\xe9\n', 'latin1'), Buffer.alloc(21 * 2 ** 20, 'x\n')]);
  expect(await grep({ big }, { pattern: 'hit' })).toMatch(/^big\n1:hit caf.*\n\[Could not be decoded.*: big\]$/);
});

test.skipIf(process.getuid?.() === 0)('what cannot be read is named', async () => {
  const folder = scratchFolder({ a: 'hit', locked: 'hit' });
  chmodSync(join(folder, 'locked'), 0);
  expect(await grepIn([folder], { pattern: 'hit' })).toBe('a\n1:hit\n[Could not be read: locked]');
});

test('glob narrows the files and brings back no ignored one', async () => {
  const files = { '.gitignore': 'made.ts', 'made.ts': 'x1', 'src/a.ts': 'x2', 'b.ts': 'x3', 'src/c.js': 'x4' };
  const found = async (glob) => (await grep(files, { pattern: 'x', glob })).match(/x\d/g);
  expect(await found('*.ts')).toEqual(['x3', 'x2']);
  expect(await found('src/**')).toEqual(['x2', 'x4']);
  expect(await found('!*.ts')).toEqual(['x4']);
});

test('a secrets file shows no line, nor that it matched, unless it is the path', async () => {
  const files = { 'app/.env': 'KEY=hidden', 'app/Server.PEM': 'KEY hidden', 'app/.env.example': 'KEY=' };
  expect(await grep(files, { pattern: 'KEY' })).toBe('app/.env.example\n1:KEY=');
  expect(await grep(files, { pattern: 'hidden', path: 'app', glob: '.env' })).toBe(await grep({}, { pattern: 'x' }));
  expect(await grep(files, { pattern: 'KEY', path: 'app/.env' })).toBe('app/.env\n1:KEY=hidden');
});

test('hidden files neither show nor use up the limit', async () => {
  const folder = scratchFolder({ 'a.log': 'x\n'.repeat(30_000), b: 'x' });
  const isHidden = (path) => path.endsWith('.log');
  const query = { roots: [folder], limit: 1, isHidden, signal: new AbortController().signal };
  const { search } = openWorkspace([folder]);
  const path = join(folder, 'b');
  expect(await search.grep({ ...query, pattern: 'x' })).toMatchObject({
    matches: [{ path, line: 1, text: 'x' }],
    more: false,
  });
  expect(await search.glob({ ...query, pattern: '*' })).toMatchObject({ paths: [path], total: 1 });
});

test.each([0, 65_500, 5_000_000])('a huge line is cut around a match at %i', async (offset) => {
  const line = `${'é😀 '.repeat(Math.floor(offset / 7))}NEEDLE ${'word '.repeat(1_000_000)}`;
  const text = await grep({ big: `${line}\nNEEDLE` }, { pattern: 'NEEDLE' });
  expect(text).toMatch(offset ? /^big\n1:… ?(é😀 )+NEEDLE( word)+ ?…\n2:NEEDLE$/u : /^big\n1:NEEDLE( word)+ ?…\n2:/);
  expect(text.length).toBeLessThan(330);
});

test.each([3, 400])('the first lines of %i files are given, with word of more', async (count) => {
  const names = Array.from({ length: count }, (_, index) => `f${String(index).padStart(3, '0')}`);
  const text = await grep(Object.fromEntries(names.map((name) => [name, 'x\n'.repeat(60)])), { pattern: 'x' });
  const lines = (length) => Array.from({ length }, (_, index) => `${index + 1}:x`);
  const note = '[More than 100 lines match. Narrow pattern, path or glob, or raise limit.]';
  expect(text.split('\n')).toEqual(['f000', ...lines(60), 'f001', ...lines(40), note]);
});

test('limit is exact, and no limit unbounds the result', async () => {
  expect(await grep({ a: 'x\nx' }, { pattern: 'x', limit: 2 })).toBe('a\n1:x\n2:x');
  const text = await grep({ a: `${'x'.repeat(200)}\n`.repeat(5000) }, { pattern: 'x', limit: 1e9 });
  expect(text.length).toBeLessThan(16_200);
  expect(text).toMatch(/Narrow pattern, path or glob\.\]$/);
});

test('a binary file that matches is named, and a pipe is passed over or refused', async () => {
  const folder = scratchFolder({ binary: 'hit\0', other: 'miss\0', 'a.p12': 'hit\0', text: 'hit' });
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  expect(await grepIn([folder], { pattern: 'hit' })).toBe('text\n1:hit\n[Binary files that match: binary]');
  expect(await grepIn([folder], { pattern: 'hit', path: 'binary' })).toContain('[Binary files that match: binary]');
  await expect(grepIn([folder], { pattern: 'hit', path: 'pipe' })).rejects.toThrow('is a pipe');
});

test('a pattern that cannot work says how to fix it', async () => {
  await expect(grep({ a: '' }, { pattern: 'call(' })).rejects.toThrow(/regular expression: unclosed group.*put \\/);
  await expect(grep({ a: 'a\nb' }, { pattern: 'a\\nb' })).rejects.toThrow('Search for one line');
});

test('Stop cancels a search and ends its process', async () => {
  const folder = scratchFolder({ slow: '#!/bin/sh\necho $$ > pids; exec sleep 600' });
  chmodSync(join(folder, 'slow'), 0o755);
  const stop = new AbortController();
  const { signal } = stop;
  const search = new Search(async () => join(folder, 'slow')).grep({ roots: [folder], pattern: 'x', limit: 1, signal });
  const [pid] = await listedPids(folder, 1);
  stop.abort();
  await expect(search).rejects.toThrow('aborted');
  await eventually(() => isRunning(pid)).toBe(false);
  expect((await openWorkspace([folder]).use(grepSearchTool, { pattern: 'x' }, { signal })).status).toBe('cancelled');
});
