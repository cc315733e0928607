import { createHash } from 'node:crypto';

/** Random-looking letters and digits, the same for one seed. */
export function madeUp(seed, length) {
  const bytes = createHash('shake256', { outputLength: 2 * length }).update(seed);
  return bytes.digest('base64').replace(/\W/g, '').slice(0, length);
}

export function privateKey(seed = 'key') {
  const body = `${madeUp(seed, 64 * 5 + 22)}==`.match(/.{1,64}/g).join('\n');
  return `-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----\n`;
}

export const bodyOf = (key) => key.split('\n').slice(1, -2);
