import { diffArrays } from 'diff';
import { DIFF_EFFORT } from '../../changes/file-diff.js';
import { shareLines } from '../../changes/line-changes.js';
import { countOf, TextLines } from '../../changes/text-lines.js';
import { commonEnds } from '../../workspace/files/common-ends.js';
import { lineBreakOf } from '../../workspace/files/excerpt.js';
import type { Reindent } from './indentation.js';

/** Far more than a model can send. Each line of its text is held apart. */
const MAX_LINES = 1_000_000;

/** The lines of a model's text, without their ends. The last is empty if the text closes with a line end. */
export function splitLines(text: string, lineBreak: string): string[] {
  if (Math.max(countOf('\n', text), countOf(lineBreak, text)) > MAX_LINES) {
    throw new Error(`Nothing was changed: the text is over the limit of ${MAX_LINES} lines. Use a shell command.`);
  }
  return text.split(lineBreak === '\r' ? /\r\n?|\n/ : /\r?\n/);
}

/** `nearbyEnd` is for new lines when the passage has no line end of its own. */
type Rewriter = (passage: TextLines, nearbyEnd: string, adapt?: Reindent) => string;

/**
 * Makes in a passage the change from `oldLines`, its lines as the model gave them, to `newLines`. A line that the
 * model left alone stays as the file has it. Any other goes through `adapt` and takes the line end of its place.
 */
export function passageRewriter(oldLines: string[], newLines: string[]): Rewriter {
  const changes = lineChanges(oldLines, newLines);
  return (passage, nearbyEnd, adapt = (line) => line) => {
    const output: string[] = [];
    let [oldIndex, newIndex, justRemoved] = [0, 0, 0];
    for (const { count, added, removed } of changes) {
      for (let step = 0; step < count && !removed; step++, newIndex++) {
        const place = added ? Math.min(oldIndex - justRemoved + step, Math.max(0, oldIndex - 1)) : oldIndex + step;
        output.push(
          added ? adapt(newLines[newIndex] ?? '', newIndex) : passage.at(place),
          passage.endOf(place) ?? nearbyEnd,
        );
      }
      if (!added) oldIndex += count;
      justRemoved = removed ? count : 0;
    }
    return output.slice(0, -1).join('');
  };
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
  if (!before.includes('\r') && !content.includes('\r')) return content;
  const lineBreak = lineBreakOf(before);
  const file = new TextLines(before, lineBreak);
  const nearbyEnd = file.endOf(file.length - 2);
  if (nearbyEnd === undefined) return content;
  return passageRewriter(splitLines(before, lineBreak), splitLines(content, lineBreak))(file, nearbyEnd);
}
