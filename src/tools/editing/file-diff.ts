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
  const start = Math.max(0, head - CONTEXT_LINES);
  const region = (lines: string[]): string => lines.slice(start, lines.length - tail + CONTEXT_LINES).join('');
  const options = { context: CONTEXT_LINES, ...DIFF_EFFORT };
  const patch = before && after && structuredPatch('', '', region(oldLines), region(newLines), '', '', options);
  if (patch) {
    return patch.hunks.map(({ oldStart, newStart, lines }) => ({
      oldStart: oldStart + start,
      newStart: newStart + start,
      lines,
    }));
  }
  const changed = (sign: string, lines: string[]): string[] =>
    lines.slice(head, lines.length - tail).map((line) => sign + line);
  const lines = [...changed('-', oldLines), ...changed('+', newLines)];
  return lines.length > 0 ? [{ oldStart: head + 1, newStart: head + 1, lines }] : [];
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
