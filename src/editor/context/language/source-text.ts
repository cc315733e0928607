import { literalSource } from '../../../protocol/literal-source.js';
// Finds names and applies a server's edits in a file's own text, whatever its line ends.

/** Zero-based, in UTF-16 units, as language servers count. */
export interface Place {
  line: number;
  character: number;
}

export interface Replacement {
  range: { start: Place; end: Place };
  newText: string;
}

const NAME_CHARACTER = String.raw`[\p{L}\p{N}_$]`;

/** `Cart.total()` means `total`, inside `Cart`. */
export function splitName(symbol: string): { name: string; owner: string | undefined } {
  const parts = symbol
    .trim()
    .replace(/\(.*$/, '')
    .split(/\.|::|->/);
  return { name: parts.at(-1) ?? '', owner: parts.at(-2) };
}

export function placesOf(name: string, text: string): Place[] {
  if (name === '') return [];
  const pattern = new RegExp(`(?<!${NAME_CHARACTER})${literalSource(name)}(?!${NAME_CHARACTER})`, 'gu');
  return text
    .split(/\r\n?|\n/)
    .flatMap((content, line) => [...content.matchAll(pattern)].map(({ index }) => ({ line, character: index })));
}

/** The new text, and what each replacement took out, in the order given. */
export function replaceAll(text: string, replacements: readonly Replacement[]): { text: string; removed: string[] } {
  const starts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)];
  const offsetOf = ({ line, character }: Place): number => (starts[line] ?? text.length) + character;
  const spans = replacements.map(({ range, newText }) => ({
    start: offsetOf(range.start),
    end: offsetOf(range.end),
    newText,
  }));
  let result = '';
  let done = 0;
  for (const { start, end, newText } of spans.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(done, start) + newText;
    done = end;
  }
  return { text: result + text.slice(done), removed: spans.map(({ start, end }) => text.slice(start, end)) };
}
