import { type LineChange, lineChanges } from './line-changes.js';

const DIFF_OPTIONS = { timeout: 2000, loneCr: true };

/** Applies what both sides changed in `base`, line by line. Undefined if their changes overlap. */
export function mergeChanges(base: string, ours: string, theirs: string): string | undefined {
  if (ours === base || ours === theirs) return theirs;
  if (theirs === base) return ours;
  const [ourChanges, theirChanges] = [lineChanges(base, ours, DIFF_OPTIONS), lineChanges(base, theirs, DIFF_OPTIONS)];

  let merged = '';
  let last: LineChange | undefined;
  for (const change of [...ourChanges, ...theirChanges].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (last && last.start === change.start && last.end === change.end && last.text === change.text) continue;
    if (last && collide(last, change)) return undefined;
    merged += base.slice(last?.end ?? 0, change.start) + change.text;
    last = change;
  }
  return merged + base.slice(last?.end ?? 0);
}

/** Changes to neighbouring lines are independent. Two insertions at one place have no known order. */
function collide(first: LineChange, second: LineChange): boolean {
  if (second.start !== first.end) return second.start < first.end;
  const lacksLineEnd = first.text !== '' && !/[\r\n]$/.test(first.text);
  return lacksLineEnd || first.start === second.end;
}

/** Each keeps its line end, of whichever kind. */
export function linesOf(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n|\r(?!\n))/);
}
