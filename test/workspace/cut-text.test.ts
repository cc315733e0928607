import { expect, test } from 'vitest';
import { headOf, tailOf } from '../../src/workspace/cut-text.js';

test.each([
  ['a word', 'some words key=sk-0123456789 and others', 'some words ', ' and others'],
  ['a password with marks', 'some words 0(1,2;3)4[5]6{7}8 and others', 'some words ', ' and others'],
  ['a long token', `use(${'a1'.repeat(2000)});`, 'use(', ');'],
  ['minified code', 'call(first,second);'.repeat(20), 'call(first,second);', ';call(first,second);'],
])('a cut inside a long line leaves no part of %s', (_, line, head, tail) => {
  expect([headOf(line, 20), tailOf(line, 20)]).toEqual([head, tail]);
});

test.each([
  ['a lone path', 'src/deep/er/file1.ts'.repeat(3)],
  ['a long run of letters', 'ACGT'.repeat(200)],
  ['text without spaces', '第1章の本文'.repeat(100)],
  ['data', 'a1'.repeat(20_000)],
])('%s is cut anywhere', (_, line) => {
  expect([headOf(line, 20), tailOf(line, 20)]).toEqual([line.slice(0, 20), line.slice(-20)]);
});
