// Two texts, line by line, as an editor counts lines.
import { diffArrays } from 'diff';
import { commonEnds } from '../workspace/files/common-ends.js';
import { DIFF_EFFORT } from './file-diff.js';
import { linesOf } from './merge.js';

/** Lines from `start` up to `end`, counted from 0. */
export interface Lines {
  start: number;
  end: number;
}

export type Side = 'left' | 'right';
export type Hunk = Record<Side, Lines>;

const LINE_END = /\r\n?|\n/g;

/** As an editor shows it: with one kind of line end, and no half of a character. */
export function plainText(text: string): string {
  return text.replace(LINE_END, '\n').toWellFormed();
}

export function hunksOf(left: string, right: string): Hunk[] {
  return compare(linesOf(plainText(left)), linesOf(plainText(right)));
}

/** A hunk with no line on this side is reached from the lines above and below it. */
export function hunkAt(hunks: Hunk[], side: Side, line: number): Hunk | undefined {
  return (
    hunks.find(({ [side]: { start, end } }) => start <= line && line < end) ??
    hunks.findLast(({ [side]: { start, end } }) => start === end && (line === start || line === start - 1))
  );
}

/** What takes the place of a hunk's lines on the right side when it is rejected. */
export function oldTextOf(left: string, hunk: Hunk): string {
  return linesOf(left).slice(hunk.left.start, hunk.left.end).join('');
}

/** The lines of `edited` that the user wrote: they come from none of `sources`. */
export function typedLines(edited: string, sources: (string | null)[]): string[] {
  if (sources.includes(edited)) return [];
  const lines = linesOf(plainText(edited));
  const known = sources.flatMap((source) => [...pairs(linesOf(plainText(source ?? '')), lines)]);
  const taken = new Set(known.map(([, line]) => line));
  return lines.filter((_, line) => !taken.has(line));
}

/** Whether the user deleted a line that the proposal would have left as it was. */
export function dropsLines(edited: string, before: string, proposed: string): boolean {
  const [left, old, offered] = [countLines(edited), countLines(before), countLines(proposed)];
  return [...old].some(([line, count]) => (left.get(line) ?? 0) < Math.min(count, offered.get(line) ?? 0));
}

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of plainText(text).split('\n')) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** Gives each line of `edited` that comes from one of `sources` its exact text back. A later source wins. */
export function withExactLines(edited: string, sources: string[]): string {
  const lines = linesOf(edited);
  const plain = lines.map(plainText);
  const newest = linesOf(sources.at(-1) ?? '');
  // A line that was retyped keeps the end of the one that it replaces.
  for (const { left, right } of compare(newest.map(plainText), plain)) {
    for (let line = right.start; line < right.end; line++) {
      const end = newest[Math.min(left.start + line - right.start, left.end - 1)]?.match(LINE_END)?.[0];
      if (end) lines[line] = plain[line]?.replace('\n', end) ?? '';
    }
  }
  for (const source of sources.map(linesOf)) {
    for (const [from, to] of pairs(source.map(plainText), plain)) lines[to] = source[from] ?? '';
  }
  const exact = lines.join('');
  // A lone CR and the LF of an empty line after it would become one line end.
  return plainText(exact) === plainText(edited) ? exact : edited;
}

/** The changes that a diff editor hides by default, in words, by line of the right side. */
export function hiddenChanges(left: string, right: string): Map<number, string> {
  const [old, fresh] = [linesOf(left), linesOf(right)];
  const trimmed = (lines: string[]): string[] => lines.map((line) => line.trim());
  const notes = new Map<number, string>();
  for (const [from, to] of pairs(trimmed(old), trimmed(fresh))) {
    if (old[from] === fresh[to]) continue;
    const [was, is] = [marginsOf(old[from] ?? ''), marginsOf(fresh[to] ?? '')];
    const changed = MARGINS.filter((margin) => was[margin] !== is[margin]);
    notes.set(to, changed.map((margin) => `${margin}: ${spell(was[margin])} → ${spell(is[margin])}`).join('; '));
  }
  return notes;
}

const MARGINS = ['indent', 'trailing', 'line end'] as const;
const NAMES: Record<string, string> = { ' ': 'space', '\t': 'tab', '\r\n': 'CRLF', '\n': 'LF', '\r': 'CR' };

function marginsOf(line: string): Record<(typeof MARGINS)[number], string> {
  const body = line.replace(LINE_END, '');
  const ink = body.trimEnd();
  const indent = ink.slice(0, ink.length - ink.trimStart().length);
  return { indent, trailing: body.slice(ink.length), 'line end': line.slice(body.length) };
}

function spell(blank: string): string {
  if (/[\r\n]/.test(blank)) return NAMES[blank] ?? '';
  const runs = (blank.match(/(.)\1*/gs) ?? []).map((run) => {
    const name = NAMES[run.charAt(0)] ?? `U+${run.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
    return `${run.length} ${name}${run.length > 1 ? 's' : ''}`;
  });
  return runs.join(' + ') || 'none';
}

/** The numbers, left and right, of the lines that both sides have. */
function* pairs(left: string[], right: string[]): Generator<[number, number]> {
  let [from, to] = [0, 0];
  for (const hunk of compare(left, right)) {
    while (from < hunk.left.start) yield [from++, to++];
    [from, to] = [hunk.left.end, hunk.right.end];
  }
  while (from < left.length) yield [from++, to++];
}

function compare(left: string[], right: string[]): Hunk[] {
  const { head, tail } = commonEnds(left, right);
  const [leftEnd, rightEnd] = [left.length - tail, right.length - tail];
  const parts = diffArrays(left.slice(head, leftEnd), right.slice(head, rightEnd), DIFF_EFFORT);
  if (!parts) return [{ left: { start: head, end: leftEnd }, right: { start: head, end: rightEnd } }];
  const hunks: Hunk[] = [];
  let [from, to] = [head, head];
  for (const { added, removed, count } of parts) {
    const last = hunks.at(-1);
    const continues = last?.left.end === from && last.right.end === to;
    const [leftStart, rightStart] = continues ? [last.left.start, last.right.start] : [from, to];
    if (!added) from += count;
    if (!removed) to += count;
    if (!added && !removed) continue;
    if (continues) hunks.pop();
    hunks.push({ left: { start: leftStart, end: from }, right: { start: rightStart, end: to } });
  }
  return hunks;
}
