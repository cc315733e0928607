import { diffArrays } from 'diff';

const DIFF_TIMEOUT_MS = 2000;

/** Lines `start` up to `end` of the base become `text`. */
interface Change {
  start: number;
  end: number;
  text: string;
}

/** Applies what both sides changed in `base`, line by line. Undefined if their changes overlap. */
export function mergeChanges(base: string, ours: string, theirs: string): string | undefined {
  if (ours === base || ours === theirs) return theirs;
  if (theirs === base) return ours;
  const lines = linesOf(base);
  const ourChanges = changesOf(lines, ours);
  const theirChanges = changesOf(lines, theirs);
  if (!ourChanges || !theirChanges) return undefined;

  let merged = '';
  let last: Change | undefined;
  for (const change of [...ourChanges, ...theirChanges].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (last && last.start === change.start && last.end === change.end && last.text === change.text) continue;
    if (last && collide(last, change)) return undefined;
    merged += lines.slice(last?.end ?? 0, change.start).join('') + change.text;
    last = change;
  }
  return merged + lines.slice(last?.end ?? 0).join('');
}

/** Changes to neighbouring lines are independent. Two insertions at one place have no known order. */
function collide(first: Change, second: Change): boolean {
  if (second.start !== first.end) return second.start < first.end;
  const lacksLineEnd = first.text !== '' && !/[\r\n]$/.test(first.text);
  return lacksLineEnd || first.start === second.end;
}

/** Each keeps its line end, of whichever kind. */
export function linesOf(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n|\r(?!\n))/);
}

function changesOf(base: string[], text: string): Change[] | undefined {
  const parts = diffArrays(base, linesOf(text), { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return undefined;
  const changes: Change[] = [];
  let line = 0;
  let open: Change | undefined;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      if (!open) {
        open = { start: line, end: line, text: '' };
        changes.push(open);
      }
      if (added) open.text += value.join('');
      else open.end += value.length;
    } else {
      open = undefined;
    }
    if (!added) line += value.length;
  }
  return changes;
}
