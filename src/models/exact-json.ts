// JSON from outside, read within limits and with every digit of its integers. Node 20's JSON has no way to do either.
import { randomUUID } from 'node:crypto';

const MAX_NESTING = 500;
const MAX_VALUES = 1_000_000;
const LONG_DIGITS = /\d{16}/;
/** Starts a string that stands for a large integer. No text from outside can hold it. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

/** An integer that a `number` would round. Unlike a `bigint`, it does not make a caller's `JSON.stringify` throw. */
export class LargeInteger {
  constructor(readonly digits: string) {}

  valueOf(): bigint {
    return BigInt(this.digits);
  }

  toString(): string {
    return this.digits;
  }

  toJSON(): string {
    return this.digits;
  }
}

/** The strings, numbers and punctuation of JSON text, each with its place. The text may be broken or a mere part. */
export function* jsonTokens(json: string): Generator<{ token: string; at: number }> {
  const next = /["[\]{}:,]|(?<![^\s:,[])-?\d[\d.eE+-]*/g;
  for (let found = next.exec(json); found; found = next.exec(json)) {
    if (found[0] === '"') next.lastIndex = endOfString(json, found.index);
    yield { token: json.slice(found.index, next.lastIndex), at: found.index };
  }
}

/** A regular expression runs out of stack on a string with millions of escapes. */
function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

export function replaceJsonTokens(json: string, replacement: (token: string) => string): string {
  let result = '';
  let copied = 0;
  for (const { token, at } of jsonTokens(json)) {
    const replaced = replacement(token);
    if (replaced === token) continue;
    result += json.slice(copied, at) + replaced;
    copied = at + token.length;
  }
  return result + json.slice(copied);
}

/** Throws a RangeError for JSON that would use up the stack or the memory of what reads it. */
export function checkJsonLimits(json: string, maxNesting = MAX_NESTING): void {
  if (json.length <= maxNesting) return;
  let [nesting, values] = [0, 0];
  for (const { token } of jsonTokens(json)) {
    if (token === ']' || token === '}') nesting--;
    const opens = token === '[' || token === '{';
    if (opens && ++nesting > maxNesting) throw new RangeError(`the JSON is nested more than ${maxNesting} deep`);
    if ((opens || token === ',') && ++values > MAX_VALUES)
      throw new RangeError('the JSON has more than a million values');
  }
}

/** Turns large integers into marked strings, which pass unharmed through a library that uses the built-in JSON. */
export function markLargeIntegers(json: string): string {
  if (!LONG_DIGITS.test(json)) return json;
  const isLarge = (token: string): boolean => /^-?[1-9]\d{15,}$/.test(token) && String(Number(token)) !== token;
  return replaceJsonTokens(json, (token) => (isLarge(token) ? `"${MARK}${token}"` : token));
}

export function unmarkLargeIntegers(json: string): string {
  return json.replace(MARKED, '$1');
}

/** Throws a SyntaxError, or a RangeError past the limits. */
export function parseExactJson(json: string): unknown {
  checkJsonLimits(json);
  const marked = markLargeIntegers(json);
  if (marked === json) return JSON.parse(json);
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(MARK) ? new LargeInteger(value.slice(MARK.length)) : value,
  );
}

/** Writes a `LargeInteger` or a `bigint` as a JSON number. */
export function exactJson(data: unknown, indent?: number): string {
  function marked(this: Record<string, unknown>, key: string, value: unknown): unknown {
    return typeof value === 'bigint' || this[key] instanceof LargeInteger ? `${MARK}${value}` : value;
  }
  return unmarkLargeIntegers(JSON.stringify(data, marked, indent) ?? '');
}
