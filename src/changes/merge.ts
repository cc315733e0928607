import { type LineChange, lineChanges } from './line-changes.js';

const DIFF_OPTIONS = { timeout: 2000, loneCr: true };

/** Gives the text for a place where the two sides differ, from what each has there. Undefined gives the merge up. */
export type Resolve = (ours: string, theirs: string) => string | undefined;

interface SidedChange extends LineChange {
  isOurs: boolean;
}

/** Applies what both sides changed in `base`, line by line. Undefined if changes overlap and `resolve` has no answer. */
export function mergeChanges(base: string, ours: string, theirs: string, resolve?: Resolve): string | undefined {
  if (ours === base || ours === theirs) return theirs;
  if (theirs === base) return ours;
  const changesOf = (text: string, isOurs: boolean): SidedChange[] =>
    lineChanges(base, text, DIFF_OPTIONS).map((change) => ({ ...change, isOurs }));
  const changes = [...changesOf(ours, true), ...changesOf(theirs, false)];

  let [merged, position] = ['', 0];
  for (const group of collisions(changes.sort((a, b) => a.start - b.start || a.end - b.end))) {
    const { start, end } = group;
    const sideOf = (isOurs: boolean): string => {
      let [text, at] = ['', start];
      for (const change of group.changes.filter((change) => change.isOurs === isOurs))
        [text, at] = [text + base.slice(at, change.start) + change.text, change.end];
      return text + base.slice(at, end);
    };
    const [our, their] = [sideOf(true), sideOf(false)];
    const text = group.changes.length === 1 ? group.changes[0]?.text : our === their ? our : resolve?.(our, their);
    if (text === undefined) return undefined;
    merged += base.slice(position, start) + text;
    position = end;
  }
  return merged + base.slice(position);
}

/** Gathers the changes that depend on each other. Most stand alone. */
function collisions(sorted: SidedChange[]): { start: number; end: number; changes: SidedChange[] }[] {
  const groups: { start: number; end: number; changes: SidedChange[]; furthest: LineChange }[] = [];
  for (const change of sorted) {
    const group = groups.at(-1);
    if (group && collide(group.furthest, change)) {
      group.changes.push(change);
      if (change.end >= group.end) [group.end, group.furthest] = [change.end, change];
    } else groups.push({ start: change.start, end: change.end, changes: [change], furthest: change });
  }
  return groups;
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
