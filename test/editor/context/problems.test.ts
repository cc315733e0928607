import { expect, test } from 'vitest';
import { describeProblems, introduced, tracedTo } from '../../../src/editor/context/errors/problems.js';

const problem = (line, source, message, code = 'x 1', path = '/p/a.py') => ({ path, line, source, message, code });
const OLD = problem(3, 'use(gone)', "'gone' is not defined");

test.each([
  ['has moved', { ...OLD, line: 30, source: '    use(gone)' }],
  ['is on a line that was edited', { ...OLD, source: 'use(gone, 2)' }],
  ['is worded anew', { ...OLD, message: "'gone' is not defined. Did you mean 'done'?" }],
])('an old error that %s is still old', (_, now) => {
  expect(introduced([OLD], [now])).toEqual([]);
});

test('a second error with the same words is new, and is told from the first by its line', () => {
  const second = { ...OLD, line: 1, source: 'print(gone)' };
  expect(introduced([OLD], [second, { ...OLD, line: 4 }])).toEqual([second]);
});

test('with no baseline, an error counts only if it can be traced to the edit', () => {
  const before = 'import os\nuse(gone)\nos.exit()\n';
  const edit = { path: '/p/a.py', before, after: 'x = 1 + ""\nuse(gone)\nos.exit()\n' };
  const written = problem(1, 'x = 1 + ""', 'Cannot add these');
  const orphaned = problem(3, 'os.exit()', "'os' is not defined");
  const elsewhere = { ...written, path: '/p/b.py' };
  expect(tracedTo([edit], [written, OLD, orphaned, elsewhere])).toEqual([written, orphaned]);
});

test('a missing comma is traced to the line above the one that is blamed', () => {
  const edit = { path: '/p/a.py', before: '"a": 1,\n"b": 2', after: '"a": 3\n"b": 2' };
  const blamed = problem(2, '"b": 2', 'Expected comma');
  expect(tracedTo([edit], [blamed])).toEqual([blamed]);
});

test('a report is bounded', () => {
  const many = Array.from({ length: 500 }, (_, index) => problem(index + 1, '', 'long\n  words '.repeat(900)));
  const lines = describeProblems(['/p'], many).split('\n');
  expect([lines.length, lines.at(-1)]).toEqual([21, '[And 480 more.]']);
  expect(lines[0]).toMatch(/^a\.py:1: long words .{0,400} \(x 1\)$/);
});
