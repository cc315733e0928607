import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hiddenChanges, hunkAt, hunksOf, plainText, withExactLines } from '../../src/changes/hunks.js';
import { linesOf } from '../../src/changes/merge.js';

const RUNS = { seed: 7, numRuns: 300 };
const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '😀', '\u2028', '\n', '\r\n', '\r'), maxLength: 25 });

test('rejecting every hunk gives the old text back, with its own line ends', () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      const lines = linesOf(plainText(after));
      for (const { left, right } of hunksOf(before, after).toReversed()) {
        lines.splice(right.start, right.end - right.start, ...linesOf(plainText(before)).slice(left.start, left.end));
      }
      expect(withExactLines(lines.join(''), [after, before])).toBe(before);
    }),
    RUNS,
  );
});

test('exact lines never change what the editor showed', () => {
  fc.assert(
    fc.property(text, text, text, (before, after, typed) => {
      expect(plainText(withExactLines(plainText(typed), [before, after]))).toBe(plainText(typed));
    }),
    RUNS,
  );
});

test('a deletion is reached from the line above or below it, and on the left from its own lines', () => {
  const hunks = hunksOf('a\nb\ngone\nc\nd\n', 'a\nb\nc\nd\n');
  const reached = (side) => [0, 1, 2, 3, 4].filter((line) => hunkAt(hunks, side, line));
  expect([reached('right'), reached('left')]).toEqual([[1, 2], [2]]);
});

test('changes of white space are spelt out, also beside a change that shows', () => {
  expect([...hiddenChanges('  a\nb \nold\nc\r\n\u00A0d\ne', '\ta\nb\nnew\nc\n d\ne\n')]).toEqual([
    [0, 'indent: 2 spaces → 1 tab'],
    [1, 'trailing: 1 space → none'],
    [3, 'line end: CRLF → LF'],
    [4, 'indent: 1 U+00A0 → 1 space'],
    [5, 'line end: none → LF'],
  ]);
});

test('a retyped line keeps its own line end, and a restored one gets its old one', () => {
  expect(withExactLines('mine\nb\nold\nd\n', ['a\r\nb\nold\r\nd\n', 'A\r\nb\nnew\nd\n'])).toBe('mine\r\nb\nold\r\nd\n');
});
