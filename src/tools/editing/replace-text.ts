import { lineBreakOf } from '../../workspace/files/excerpt.js';
import { findMatches, type Match } from './find-matches.js';
import { ambiguous, notFound } from './match-errors.js';
import { type Lines, rewritePassage, splitLines } from './rewrite.js';

export interface Change {
  oldText: string;
  newText: string;
  all: boolean;
}

export interface Replaced {
  text: string;
  count: number;
}

/** Throws, with the lines that help the model to try again, unless the change names one place or asks for all. */
export function replaceText(text: string, { oldText, newText, all }: Change): Replaced {
  const lineBreak = lineBreakOf(text);
  const file = splitLines(text, lineBreak);
  const oldLines = splitLines(oldText, lineBreak).lines;
  const newLines = splitLines(newText, lineBreak).lines;
  let matches = findMatches(file.lines, oldLines);
  if (matches.length === 0 && oldLines.at(-1) === '' && file.lines.at(-1) !== '') {
    // The model cannot see that the file has no final line end.
    oldLines.pop();
    if (newLines.length > 1 && newLines.at(-1) === '') newLines.pop();
    matches =
      oldLines.join('') === '' ? [] : findMatches(file.lines, oldLines).filter((match) => endsFile(match, file));
  }
  if (matches.length === 0) throw notFound(file.lines, oldLines);
  if (matches.length > 1 && !all) throw ambiguous(file.lines, matches);

  const starts = lineStarts(file);
  const output: string[] = [];
  let [position, count] = [0, 0];
  for (const { line, column, lastLine, endColumn, reindent } of matches) {
    const [start, end] = [(starts[line] ?? 0) + column, (starts[lastLine] ?? 0) + endColumn];
    if (start < position) continue;
    const nearbyEnd = file.ends[lastLine] ?? file.ends.at(-1) ?? (newText.includes('\r\n') ? '\r\n' : '\n');
    const passage = { ...splitLines(text.slice(start, end), lineBreak), nearbyEnd };
    output.push(text.slice(position, start), rewritePassage(passage, oldLines, newLines, reindent));
    position = end;
    count++;
  }
  return { text: output.join('') + text.slice(position), count };
}

function endsFile({ lastLine, endColumn }: Match, { lines }: Lines): boolean {
  return lastLine === lines.length - 1 && endColumn === lines[lastLine]?.length;
}

function lineStarts({ lines, ends }: Lines): number[] {
  let next = 0;
  return lines.map((line, index) => {
    const start = next;
    next += line.length + (ends[index]?.length ?? 0);
    return start;
  });
}
