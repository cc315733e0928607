import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../../src/permissions/secrets/secrets.js';
import { StreamMask } from '../../../src/workspace/shell/stream-mask.js';
import { privateKey } from '../../permissions/made-up.js';

const VALUES = ['hunter2pass', 'hunter2pass-Zq81xLmT0', 'sk-with a space'];

function newMask() {
  const secrets = new Secrets();
  secrets.add(VALUES);
  return { secrets, stream: new StreamMask(secrets.masking('all')) };
}

test('text is masked the same wherever it is split', () => {
  const words = fc.array(fc.constantFrom(...VALUES, 'hunter', 's', '-Zq', ' ', '\n'));
  const property = fc.property(words, fc.integer({ min: 1, max: 30 }), (parts, size) => {
    const { secrets, stream } = newMask();
    const text = parts.join(',');
    const pieces = text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
    expect(pieces.map((piece) => stream.pass(piece)).join('') + stream.end()).toBe(secrets.mask(text));
  });
  fc.assert(property, { seed: 7 });
});

test.each([
  ['ordinary text, once', 'ed', 'ed'],
  ['a value, which is then masked', 'k-with a space.', '[secret hidden].'],
])('a pause lets out the last letter of %s', (_, rest, shown) => {
  const { stream } = newMask();
  expect(stream.pass('status: pass') + stream.pause() + stream.pause()).toBe('status: pass');
  expect(stream.pass(rest) + stream.end()).toBe(shown);
});

test('a private key is masked whole, though it comes line by line', () => {
  const { secrets, stream } = newMask();
  const text = `before\n${privateKey()}after\n`;
  const pieces = text.split(/^/m).map((line) => stream.pass(line));
  expect(pieces.join('') + stream.end()).toBe(secrets.mask(text));
});
