import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeChanges } from '../../src/changes/merge.js';

test('changes to different lines both survive, whichever side made them', () => {
  const owners = fc.array(fc.constantFrom('none', 'ours', 'theirs', 'both alike'), { minLength: 1, maxLength: 30 });
  const property = fc.property(owners, fc.constantFrom('\n', '\r\n'), (lines, end) => {
    // An unchanged line between changes keeps each change apart from the other side's.
    const text = (...sides) =>
      lines.map((owner, at) => `${sides.includes(owner) ? 'new' : 'old'} ${at}${end}kept ${at}${end}`).join('');
    const merged = mergeChanges(text(), text('ours', 'both alike'), text('theirs', 'both alike'));
    expect(merged).toBe(text('ours', 'theirs', 'both alike'));
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test.each([
  ['neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
  ['one line', 'a\nb\n', 'A\nb\n', 'x\nb\n', undefined],
  ['a deletion and a change', 'a\nb\n', 'b\n', 'x\nb\n', undefined],
  ['two insertions at one place', 'a\n', 'a\nx\n', 'a\ny\n', undefined],
  ['a lost final line end and an added line', 'a\nb\n', 'a\nb', 'a\nb\nc\n', undefined],
])('merging %s', (_, base, ours, theirs, expected) => {
  expect(mergeChanges(base, ours, theirs)).toBe(expected);
  expect(mergeChanges(base, theirs, ours)).toBe(expected);
});
