// Tells the errors that an edit introduced from those that were there.
import { headOf } from '../../../workspace/cut-text.js';
import { displayPath } from '../../../workspace/paths.js';

const MAX_LISTED = 20;
const MAX_MESSAGE_CHARS = 400;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

export interface Problem {
  path: string;
  /** One-based. */
  line: number;
  /** The text of that line, by which a problem is known after it has moved. */
  source: string;
  code: string;
  message: string;
}

export interface Edit {
  path: string;
  before: string;
  after: string;
}

/** From the surest to the least sure. An old error's line may be edited, and its message may name a changed type. */
const LIKENESSES: ((problem: Problem) => string)[] = [
  ({ code, message, source }) => `${code}\0${message}\0${source.trim()}`,
  ({ code, message }) => `${code}\0${message}`,
  ({ code, message, source }) => `${code || message}\0${source.trim()}`,
];

/** The problems of one file that no earlier one accounts for. Each earlier one accounts for one at most. */
export function introduced(before: readonly Problem[], after: readonly Problem[]): Problem[] {
  let [old, fresh] = [[...before], [...after]];
  for (const keyOf of LIKENESSES) {
    const groups = new Map<string, Problem[]>();
    for (const problem of old) {
      const key = keyOf(problem);
      if (!groups.get(key)?.push(problem)) groups.set(key, [problem]);
    }
    fresh = fresh.filter((problem) => !groups.get(keyOf(problem))?.pop());
    old = [...groups.values()].flat();
  }
  return fresh;
}

/**
 * For when the earlier errors are not all known, or the user typed too. It keeps a problem that is on a line
 * which an edit wrote, or that is about a name which an edit removed.
 */
export function tracedTo(edits: Iterable<Edit>, problems: readonly Problem[]): Problem[] {
  if (problems.length === 0) return [];
  const written = new Set<string>();
  const names = new Set<string>();
  for (const { path, before, after } of edits) {
    const [oldLines, newLines] = [trimmedLines(before), trimmedLines(after)];
    const [removed, added] = [without(oldLines, newLines), without(newLines, oldLines)];
    for (const line of added) written.add(`${path}\0${line}`);
    // A checker may blame a missing comma or bracket on the next line.
    const gaps = new Set(added);
    for (const [index, line] of newLines.entries()) {
      if (gaps.has(newLines[index - 1] ?? '\n') && /^[^\p{L}_$]/u.test(line)) written.add(`${path}\0${line}`);
    }
    const [oldWords, newWords] = [removed.flatMap(wordsOf), added.flatMap(wordsOf)];
    for (const word of without(oldWords, newWords)) names.add(word);
  }
  return problems.filter(({ path, source, message }) => {
    const used = new Set(wordsOf(source));
    return written.has(`${path}\0${source.trim()}`) || wordsOf(message).some((w) => names.has(w) && used.has(w));
  });
}

export function describeProblems(folders: readonly string[], problems: readonly Problem[], most = MAX_LISTED): string {
  const lines = problems.slice(0, most).map(({ path, line, code, message }) => {
    const text = headOf(message.replace(/\s*\n\s*/g, ' '), MAX_MESSAGE_CHARS);
    return `${displayPath(folders, path)}:${line}: ${text}${code && ` (${code})`}`;
  });
  if (problems.length > most) lines.push(`[And ${problems.length - most} more.]`);
  return lines.join('\n');
}

export function trimmedLines(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => line.trim());
}

function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** Counts repeats: each of `others` cancels one item. */
function without(items: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const other of others) counts.set(other, (counts.get(other) ?? 0) + 1);
  return items.filter((item) => {
    const count = counts.get(item) ?? 0;
    counts.set(item, count - 1);
    return count <= 0;
  });
}
