import { structuredPatch } from 'diff';
import type { DiffHunk, FileDiff } from '../../protocol/details.js';
import type { WriteEffect } from '../../protocol/effects.js';
import { clipLine } from '../../workspace/cut-text.js';
import { commonEnds } from '../../workspace/files/common-ends.js';
import { displayPath } from '../../workspace/paths.js';

const CONTEXT_LINES = 3;
const MAX_LINES = 2000;
const MAX_CHARS = 200_000;
const MAX_LINE_CHARS = 2000;
/** A smallest diff takes quadratic time. Past these bounds the changed region is shown as replaced. */
export const DIFF_EFFORT = { maxEditLength: 2000, timeout: 250 };

export function fileDiff(folders: readonly string[], { path, before, after }: WriteEffect): FileDiff {
  const hunks = hunksOf(before ?? '', after);
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const added = lines.filter((line) => line.startsWith('+'));
  const removed = lines.filter((line) => line.startsWith('-'));
  const shown = bounded(hunks);
  return {
    path,
    label: displayPath(folders, path),
    created: before === null,
    added: added.length,
    removed: removed.length,
    hunks: shown,
    omittedLines: shown.reduce((left, hunk) => left - hunk.lines.length, lines.length),
    whitespaceOnly: before !== null && lines.length > 0 && inkOf(hunks, '-') === inkOf(hunks, '+'),
  };
}

/** One side of a diff without its white space. */
function inkOf(hunks: DiffHunk[], sign: string): string {
  const side = hunks.flatMap((hunk) => hunk.lines.filter((line) => line[0] === sign || line[0] === ' '));
  return side.map((line) => line.slice(1).replace(/\s+/g, '')).join('');
}

function hunksOf(before: string, after: string): DiffHunk[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const { head, tail } = commonEnds(oldLines, newLines);
  const [removed, added] = [oldLines.slice(head, oldLines.length - tail), newLines.slice(head, newLines.length - tail)];
  if (removed.length + added.length === 0) return [];
  const start = Math.max(0, head - CONTEXT_LINES);
  const above = oldLines.slice(start, head);
  const below = oldLines.slice(oldLines.length - tail, oldLines.length - tail + CONTEXT_LINES);
  const region = (lines: string[]): string => [...above, ...lines, ...below].join('');
  const options = { context: CONTEXT_LINES, ...DIFF_EFFORT };
  // A diff also marks a last line that has no line end.
  const needsDiff = shareLines(removed, added) || (before && after && !(before.endsWith('\n') && after.endsWith('\n')));
  const patch = needsDiff && structuredPatch('', '', region(removed), region(added), '', '', options);
  const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line);
  const asReplaced = (): DiffHunk => ({
    oldStart: 1,
    newStart: 1,
    lines: [...signed(' ', above), ...signed('-', removed), ...signed('+', added), ...signed(' ', below)],
  });
  return (patch ? patch.hunks : [asReplaced()]).map(({ oldStart, newStart, lines }) => ({
    oldStart: oldStart + start,
    newStart: newStart + start,
    lines,
  }));
}

/** If not, as in most edits, all of one side replaces all of the other, and there is no diff to search for. */
export function shareLines(removed: string[], added: string[]): boolean {
  const known = new Set(removed);
  return added.some((line) => known.has(line));
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function bounded(hunks: DiffHunk[]): DiffHunk[] {
  const shown: DiffHunk[] = [];
  let [count, chars] = [0, 0];
  for (const hunk of hunks) {
    const lines: string[] = [];
    for (const line of hunk.lines) {
      if (count++ >= MAX_LINES || chars >= MAX_CHARS) break;
      lines.push(clipLine(line.replace(/\r?\n?$/, ''), MAX_LINE_CHARS));
      chars += Math.min(line.length, MAX_LINE_CHARS);
    }
    if (lines.length > 0) shown.push({ ...hunk, lines });
  }
  return shown;
}
