import { expect, test } from 'vitest';
import { fileDiff } from '../../src/changes/file-diff.js';

const diff = (before, after) => fileDiff([], { kind: 'write', path: '/a', before, after });

test('a new file is all additions', () => {
  expect(diff(null, 'a\nb\n')).toMatchObject({ created: true, added: 2, removed: 0, hunks: [{ lines: ['+a', '+b'] }] });
});

test.each([
  ['a\nb\n', 'a\r\nb\r\n', true],
  ['a\n', '\ta', true],
  ['a\nb\n', 'b\na\n', false],
  ['a\n', 'a\n', false],
])('whitespaceOnly of %j and %j is %s', (before, after, whitespaceOnly) => {
  expect(diff(before, after)).toMatchObject({ whitespaceOnly });
});

test('a huge change is counted in full and shown in part', () => {
  const numbered = (word) => Array.from({ length: 50_000 }, (_, index) => `${word} ${index}\n`).join('');
  expect(diff(numbered('old'), numbered('new'))).toMatchObject({
    added: 50_000,
    removed: 50_000,
    omittedLines: 98_000,
  });
  expect(diff('', 'x'.repeat(5e6)).hunks[0].lines).toEqual([`+${'x'.repeat(1999)}…[cut]`]);
});
