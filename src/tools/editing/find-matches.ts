import { type Reindent, reindenter } from './indentation.js';

const MAX_MATCHES = 10_000;

/** Lines and columns are zero-based. The match spans as many lines as the text that was looked for. */
export interface Match {
  line: number;
  column: number;
  lastLine: number;
  endColumn: number;
  reindent?: Reindent;
}

/** Every place, overlapping ones too, that the strictest successful way of matching finds. */
export function findMatches(lines: string[], wanted: string[]): Match[] {
  const exact = occurrences(lines, wanted);
  if (exact.length > 0) return exact;
  const [plainLines, plainWanted] = [lines.map(withPlainTypography), wanted.map(withPlainTypography)];
  const quoted = occurrences(plainLines, plainWanted);
  return quoted.length > 0 ? quoted : wholeLineMatches(plainLines, plainWanted);
}

/** Keeps the length, so columns stay true. */
function withPlainTypography(line: string): string {
  return line
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[“”„‟]/g, '"')
    .replace(/[\u00a0\u202f]/g, ' ');
}

function occurrences(lines: string[], wanted: string[]): Match[] {
  const [text, needle] = [lines.join('\n'), wanted.join('\n')];
  const matches: Match[] = [];
  let [line, lineStart] = [0, 0];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + 1)) {
    if (matches.length === MAX_MATCHES) {
      throw new Error(`Nothing was changed: old_string occurs over ${MAX_MATCHES} times. Use a shell command.`);
    }
    while (at > lineStart + (lines[line]?.length ?? 0)) lineStart += (lines[line++]?.length ?? 0) + 1;
    const column = at - lineStart;
    const endColumn = (wanted.length === 1 ? column : 0) + (wanted.at(-1)?.length ?? 0);
    matches.push({ line, column, lastLine: line + wanted.length - 1, endColumn });
  }
  return matches;
}

/** Lines that are the same but for the white space around them, and are nested alike. */
function wholeLineMatches(lines: string[], wanted: string[]): Match[] {
  if (wanted.every((line) => line.trim() === '')) return [];
  // A line end at the edge of the text belongs to the neighbouring line, whatever that holds.
  const before = wanted[0] === '' ? 1 : 0;
  const after = wanted.at(-1) === '' ? 1 : 0;
  const framed = (some: string[]): string[] => ['', ...some.map((line) => line.trim()), ''];
  return occurrences(framed(lines), framed(wanted.slice(before, wanted.length - after))).flatMap((found) => {
    const line = found.line - before;
    const lastLine = line + wanted.length - 1;
    if (line < 0 || lastLine >= lines.length) return [];
    const reindent = reindenter(wanted, lines.slice(line, lastLine + 1));
    if (reindent === undefined) return [];
    const column = before ? (lines[line]?.length ?? 0) : 0;
    return [{ line, column, lastLine, endColumn: after ? 0 : (lines[lastLine]?.length ?? 0), reindent }];
  });
}
