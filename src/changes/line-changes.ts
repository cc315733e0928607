import { diffArrays } from 'diff';

/** Long texts are compared this many lines at a time, so that memory does not grow with their number of lines. */
const WINDOW_LINES = 20_000;

/** The characters `start` up to `end` of the old text become `text`. Both are whole lines. */
export interface LineChange {
  start: number;
  end: number;
  text: string;
}

export interface DiffOptions {
  timeout: number;
  maxEditLength?: number;
  /** Whether a CR with no LF after it ends a line. */
  loneCr?: boolean;
}

/** A smallest diff takes quadratic time. What is left when the options' effort is spent is one change. */
export function lineChanges(before: string, after: string, options: DiffOptions): LineChange[] {
  const { loneCr = false, timeout, maxEditLength = Infinity } = options;
  const changes: LineChange[] = [];
  let [from, to, timeLeft] = [0, 0, timeout];
  const change = (removed: number, text: string): void => {
    const last = changes.at(-1);
    if (last?.end === from) changes[changes.length - 1] = { ...last, end: from + removed, text: last.text + text };
    else changes.push({ start: from, end: from + removed, text });
    from += removed;
    to += text.length;
  };
  for (;;) {
    const head = commonHead(before.slice(from), after.slice(to), loneCr);
    from += head;
    to += head;
    const [oldRest, newRest] = [before.slice(from), after.slice(to)];
    if (oldRest === '' && newRest === '') return changes;
    const [oldLines, newLines] = [windowOf(oldRest, loneCr), windowOf(newRest, loneCr)];
    const startedAt = performance.now();
    const parts =
      timeLeft > 0 &&
      shareLines(oldLines, newLines) &&
      diffArrays(oldLines, newLines, { timeout: timeLeft, maxEditLength });
    timeLeft -= performance.now() - startedAt;
    if (!parts) {
      const tail = commonTail(oldRest, newRest, loneCr);
      change(oldRest.length - tail, newRest.slice(0, newRest.length - tail));
      return changes;
    }
    // Where a window is cut off, only what comes before its longest match is sure.
    const matched = parts.map(({ added, removed, count }) => (added || removed ? 0 : count));
    const isWhole = Math.max(oldLines.length, newLines.length) < WINDOW_LINES;
    const sure = isWhole ? parts : parts.slice(0, matched.indexOf(Math.max(...matched)) + 1);
    for (const { added, removed, value } of sure) {
      const text = value.join('');
      if (added || removed) change(removed ? text.length : 0, added ? text : '');
      else [from, to] = [from + text.length, to + text.length];
    }
  }
}

/** If not, as in most edits, all of one side replaces all of the other, and there is no diff to search for. */
export function shareLines(removed: string[], added: string[]): boolean {
  const known = new Set(removed);
  return added.some((line) => known.has(line));
}

/** The length of the whole lines with which both texts start. */
export function commonHead(a: string, b: string, loneCr = false): number {
  let head = 0;
  for (const shorter = Math.min(a.length, b.length); head < shorter && a.charCodeAt(head) === b.charCodeAt(head); )
    head++;
  if (head === a.length && head === b.length) return head;
  while (!startsLine(a, head, loneCr) || !startsLine(b, head, loneCr)) head--;
  return head;
}

/** The length of the whole lines with which both texts end. */
export function commonTail(a: string, b: string, loneCr = false): number {
  const shorter = Math.min(a.length, b.length);
  let tail = 0;
  while (tail < shorter && a.charCodeAt(a.length - 1 - tail) === b.charCodeAt(b.length - 1 - tail)) tail++;
  while (tail > 0 && !(startsLine(a, a.length - tail, loneCr) && startsLine(b, b.length - tail, loneCr))) tail--;
  return tail;
}

function startsLine(text: string, index: number, loneCr: boolean): boolean {
  return index === 0 || text[index - 1] === '\n' || (loneCr && text[index - 1] === '\r' && text[index] !== '\n');
}

function windowOf(text: string, loneCr: boolean): string[] {
  const lineEnd = loneCr ? /\r\n?|\n/g : /\n/g;
  const lines: string[] = [];
  for (let start = 0; start < text.length && lines.length < WINDOW_LINES; ) {
    const end = lineEnd.test(text) ? lineEnd.lastIndex : text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}
