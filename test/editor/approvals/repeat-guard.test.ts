import { expect, test } from 'vitest';
import { RepeatGuard } from '../../../src/editor/approvals/review/repeat-guard.js';

/** Which of the presses, each a time and the time at which its diff was shown, count as answers. */
function answers(by, ...presses) {
  const guard = new RepeatGuard();
  return presses.filter(([now, shownAt]) => !guard.isRepeat(by, shownAt, now)).map(([now]) => now);
}

test('a held key answers once, also if the next diff is slow to open', () => {
  const repeats = Array.from({ length: 50 }, (_, index) => [3030 + index * 30, 3000]);
  expect(answers('key', [100, 0], [2900, undefined], ...repeats, [6000, 3000])).toEqual([100, 6000]);
});

test('a double click answers once', () => {
  expect(answers('click', [100, 0], [300, 250], [1000, 250])).toEqual([100, 1000]);
});
