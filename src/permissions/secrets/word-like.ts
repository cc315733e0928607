// Tells a value that could also be a path, an identifier or a name from one that can only be a secret.

const SEPARATOR = /[\s_.:/-]/;
/** Letters with at most one short number, as in `oauth2proxy`. */
const LETTERS = /^\p{L}*\d{0,4}\p{L}*$/u;
const HUMP = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})/gu;
const LONGEST_WORD = 19;
const SHORTEST_RANDOM = 12;

export function isWordLike(value: string): boolean {
  return isCounting(value) || value.split(SEPARATOR).every(isWord);
}

/** Whether a long stretch of it is neither words nor a number. */
export function looksRandom(value: string): boolean {
  const isRandom = (piece: string): boolean => piece.length >= SHORTEST_RANDOM && /\D/.test(piece) && !isWord(piece);
  return !isCounting(value) && value.split(/[^A-Za-z\d]/).some(isRandom);
}

function isWord(piece: string): boolean {
  if (!LETTERS.test(piece)) return false;
  const humps = piece.match(HUMP) ?? [];
  return (
    humps.every(({ length }) => length <= LONGEST_WORD) && (humps.length < 3 || piece.length >= 3.3 * humps.length)
  );
}

/** As `123456`, `0123456789abcdef` and `xxxxxxxx` are, which tests and manuals are full of. */
function isCounting(value: string): boolean {
  let steps = 0;
  for (let at = 1; at < value.length; at++) {
    const step = value.charCodeAt(at) - value.charCodeAt(at - 1);
    if (step === 0 || step === 1) steps++;
  }
  return steps >= 0.8 * (value.length - 1);
}
