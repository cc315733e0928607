import { TextLines } from '../../changes/text-lines.js';
import { lineBreakOf } from '../../workspace/files/excerpt.js';
import { MAX_WHOLE_BYTES, MAX_WHOLE_MB } from '../../workspace/files/files.js';
import { findMatches, type Match } from './find-matches.js';
import { ambiguous, notFound } from './match-errors.js';
import { passageRewriter, splitLines } from './rewrite.js';

export interface Replacement {
  oldText: string;
  newText: string;
  all: boolean;
}

export interface Replaced {
  text: string;
  count: number;
}

/** Throws, with the lines that help the model to try again, unless the change names one place or asks for all. */
export function replaceText(text: string, { oldText, newText, all }: Replacement): Replaced {
  const lineBreak = lineBreakOf(text);
  const file = new TextLines(text, lineBreak);
  const oldLines = splitLines(oldText, lineBreak);
  const newLines = splitLines(newText, lineBreak);
  let matches = findMatches(file, oldLines);
  if (matches.length === 0 && oldLines.at(-1) === '' && file.at(file.length - 1) !== '') {
    // The model cannot see that the file has no final line end.
    oldLines.pop();
    if (newLines.length > 1 && newLines.at(-1) === '') newLines.pop();
    matches = oldLines.join('') === '' ? [] : findMatches(file, oldLines).filter((match) => endsFile(match, file));
  }
  if (matches.length === 0) throw notFound(file, oldLines);
  if (matches.length > 1 && !all) throw ambiguous(file, matches);

  const rewritePassage = passageRewriter(oldLines, newLines);
  const output: string[] = [];
  let [position, count, written] = [0, 0, 0];
  for (const { line, column, lastLine, endColumn, reindent } of matches) {
    const [start, end] = [file.startOf(line) + column, file.startOf(lastLine) + endColumn];
    if (start < position) continue;
    const nearbyEnd = file.endOf(lastLine) ?? file.endOf(file.length - 2) ?? (newText.includes('\r\n') ? '\r\n' : '\n');
    const rewritten = rewritePassage(new TextLines(text.slice(start, end), lineBreak), nearbyEnd, reindent);
    written += rewritten.length;
    if (written > MAX_WHOLE_BYTES)
      throw new Error(`Nothing was changed: the file would pass the limit of ${MAX_WHOLE_MB} MB.`);
    output.push(text.slice(position, start), rewritten);
    position = end;
    count++;
  }
  return { text: output.join('') + text.slice(position), count };
}

function endsFile({ lastLine, endColumn }: Match, lines: TextLines): boolean {
  return lastLine === lines.length - 1 && endColumn === lines.at(lastLine).length;
}
