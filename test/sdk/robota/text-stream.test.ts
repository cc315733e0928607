import { expect, test } from 'vitest';
import { TextStream } from '../../../src/sdk/robota/text-stream.js';

test.each([
  [
    'repeats itself in other pieces',
    [
      ['Hel', 'lo'],
      ['H', 'ello wor', 'ld'],
    ],
    'Hello world',
  ],
  ['breaks off twice', [['Hello'], ['He'], ['Hello', '!']], 'Hello!'],
  ['says something else', [['Hello'], ['He', 'y there']], 'Hello\n\nHey there'],
  ['had said nothing', [[], ['Hello']], 'Hello'],
])('a retried reply that %s', (_, attempts, shown) => {
  const stream = new TextStream();
  const deltas = attempts.flatMap((pieces, index) => {
    if (index > 0) stream.retry();
    return pieces.map((piece) => stream.add(piece));
  });
  expect(deltas.join('')).toBe(shown);
});
