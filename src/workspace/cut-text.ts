// Secrets are masked by exact match, so a cut falls between lines, or else between words, and leaves no half of one.

/** A password can hold any of these. Scripts from Thai on, and emoji, run on without spaces. */
const PASSWORD_CHARACTER = /[^\s"\u0e00-\uffff]/;
const LONGEST_PASSWORD = 200;
/** Minified code and data have no spaces, but do have these marks, which no token holds. */
const TOKEN_CHARACTER = /[^\s"'`,;()[\]{}<>\u0e00-\uffff]/;
/** Above a signed token or a private key in Base64. What is longer is data. */
const LONGEST_TOKEN = 10_000;

/** The start of `text`, in at most `size` characters. */
export function headOf(text: string, size: number): string {
  if (text.length <= size) return text;
  const lineEnd = text.lastIndexOf('\n', size);
  return text.slice(0, lineEnd >= size / 2 ? lineEnd : cutNear(text, size, 'earlier'));
}

/** The end of `text`, in at most `size` characters. */
export function tailOf(text: string, size: number): string {
  if (text.length <= size) return text;
  const start = text.length - size;
  const lineEnd = text.indexOf('\n', start - 1);
  return text.slice(lineEnd >= 0 && lineEnd < start + size / 2 ? lineEnd + 1 : cutNear(text, start, 'later'));
}

/** Shortens a line and marks the cut. */
export function clipLine(line: string, size: number): string {
  return line.length <= size ? line : `${headOf(line, size)}…[cut]`;
}

/** Where to cut in place of `at`, so that what may be a secret is left out whole. */
export function cutNear(text: string, at: number, side: 'earlier' | 'later'): number {
  const splitsPair = (text.codePointAt(at - 1) ?? 0) > 0xffff;
  if (splitsPair) return side === 'earlier' ? at - 1 : at + 1;
  const word =
    wordAround(text, at, PASSWORD_CHARACTER, LONGEST_PASSWORD) ?? wordAround(text, at, TOKEN_CHARACTER, LONGEST_TOKEN);
  if (!word) return at;
  const edge = side === 'earlier' ? word.start : word.end;
  // Random text has digits.
  if (word.end - word.start > LONGEST_PASSWORD) return /\d/.test(text.slice(word.start, word.end)) ? edge : at;
  // A label of one word, such as a path, is of more use cut than gone.
  return edge > 0 && edge < text.length ? edge : at;
}

/** The two edges of the word that a cut at `at` would split. Undefined if there is none, or it is too long. */
function wordAround(
  text: string,
  at: number,
  character: RegExp,
  longest: number,
): { start: number; end: number } | undefined {
  let [start, end] = [at, at];
  while (end - start <= longest && character.test(text.charAt(start - 1))) start--;
  while (end - start <= longest && character.test(text.charAt(end))) end++;
  return end - start > longest || start === at || end === at ? undefined : { start, end };
}
