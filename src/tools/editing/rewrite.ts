import { diffArrays } from 'diff';
import { commonEnds } from '../../workspace/files/common-ends.js';
import { lineBreakOf } from '../../workspace/files/excerpt.js';
import { DIFF_EFFORT, shareLines } from './file-diff.js';

/** Lines and what ends each. The last line has no end, and is empty if the text closes with a line end. */
export interface Lines {
  lines: string[];
  ends: string[];
}

export function splitLines(text: string, lineBreak: string): Lines {
  const parts = text.split(lineBreak === '\r' ? /(\r\n?|\n)/ : /(\r?\n)/);
  return { lines: parts.filter((_, index) => index % 2 === 0), ends: parts.filter((_, index) => index % 2 === 1) };
}

export interface Passage extends Lines {
  /** For new lines when the passage has no line end of its own. */
  nearbyEnd: string;
}

/**
 * Makes in `passage` the change from `oldLines`, its lines as the model gave them, to `newLines`. A line that the
 * model left alone stays as the file has it. Any other goes through `adapt` and takes the line end of its place.
 */
export function rewritePassage(
  passage: Passage,
  oldLines: string[],
  newLines: string[],
  adapt: (line: string, index: number) => string = (line) => line,
): string {
  const output: string[] = [];
  const endOf = (index: number): string => passage.ends[index] ?? passage.nearbyEnd;
  let [oldIndex, newIndex, justRemoved] = [0, 0, 0];
  for (const { count, added, removed } of lineChanges(oldLines, newLines)) {
    for (let step = 0; step < count && !removed; step++, newIndex++) {
      const place = added ? Math.min(oldIndex - justRemoved + step, Math.max(0, oldIndex - 1)) : oldIndex + step;
      output.push(added ? adapt(newLines[newIndex] ?? '', newIndex) : (passage.lines[place] ?? ''), endOf(place));
    }
    if (!added) oldIndex += count;
    justRemoved = removed ? count : 0;
  }
  return output.slice(0, -1).join('');
}

function lineChanges(oldLines: string[], newLines: string[]): { count: number; added?: boolean; removed?: boolean }[] {
  const { head, tail } = commonEnds(oldLines, newLines);
  const [removed, added] = [oldLines.slice(head, oldLines.length - tail), newLines.slice(head, newLines.length - tail)];
  const changes = (shareLines(removed, added) && diffArrays(removed, added, DIFF_EFFORT)) || [
    { count: removed.length, removed: true },
    { count: added.length, added: true },
  ];
  return [{ count: head }, ...changes, { count: tail }];
}

/** `content` with the line ends of the file that it replaces. */
export function rewrite(before: string, content: string): string {
  const lineBreak = lineBreakOf(before);
  const file = splitLines(before, lineBreak);
  const nearbyEnd = file.ends.at(-1);
  if (nearbyEnd === undefined) return content;
  return rewritePassage({ ...file, nearbyEnd }, file.lines, splitLines(content, lineBreak).lines);
}
