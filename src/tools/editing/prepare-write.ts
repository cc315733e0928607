import { fileDiff } from '../../changes/file-diff.js';
import type { FileDiff } from '../../protocol/details.js';
import type { WriteEffect } from '../../protocol/effects.js';
import { clipLine } from '../../workspace/cut-text.js';
import { withoutBom } from '../../workspace/files/encoding.js';
import { entryAt } from '../../workspace/files/real-path.js';
import { displayPath } from '../../workspace/paths.js';
import type { PrepareContext, PreparedCall, RunContext, ToolOutput } from '../tool.js';
import { checkNotebook } from './notebook.js';

const MAX_REPORTED_LINES = 60;
const MAX_REPORTED_LINE_CHARS = 300;

/** The call that makes one write, for `edit` and `write_file` alike. */
export async function prepareWrite(proposed: WriteEffect, context: PrepareContext, note = ''): Promise<PreparedCall> {
  const { folders, files } = context.workspace;
  checkNotebook(proposed);
  await files.checkWrite(proposed.path, proposed.after);
  return {
    subject: displayPath(folders, proposed.path),
    effects: [proposed],
    run: async ({ writes: [write], onWritten }) => {
      if (write === undefined) throw new Error('Nothing was written: the write was withdrawn.');
      return land(proposed, write, context, note, onWritten);
    },
  };
}

async function land(
  proposed: WriteEffect,
  write: WriteEffect,
  { workspace: { folders, files }, seen }: PrepareContext,
  note: string,
  onWritten: RunContext['onWritten'],
): Promise<ToolOutput> {
  const { path } = write;
  const knewFile = proposed.before === null || seen.firstUnseenLine(path, proposed.before) === undefined;
  const wasLinked = (entryAt(path)?.nlink ?? 1) > 1;
  const after = await files.write(path, write.after, write.before);
  onWritten?.(path, after);
  const diff = fileDiff(folders, { ...write, after });
  const expected = withoutBom(proposed.after);
  const surprise = after === expected ? undefined : describe(fileDiff(folders, { ...write, before: expected, after }));
  // An edit does not show the model the rest of a file, so it does not entitle it to replace the file.
  if (knewFile && (surprise?.isComplete ?? true)) seen.recordWhole(path, after);

  const report = [`${diff.created ? 'Created' : 'Changed'} ${diff.label}.${note && ` ${note}`}`];
  if (wasLinked && after !== write.before) report.push('It was a hard link. Its other names keep the old text.');
  if (surprise) {
    const byUser = withoutBom(write.after) !== expected ? ['changes by the user'] : [];
    const onSaving = withoutBom(write.after) !== after ? ['changes made on saving, as by a formatter'] : [];
    const author = [...byUser, ...onSaving].join(' and ');
    report.push(`It differs from your version by ${author}. Keep them:`, surprise.text);
  }
  return { text: report.join('\n'), detail: { kind: 'diff', files: [diff] } };
}

function describe(diff: FileDiff): { text: string; isComplete: boolean } {
  const lines = diff.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines]);
  const shown = lines.slice(0, MAX_REPORTED_LINES).map((line) => clipLine(line, MAX_REPORTED_LINE_CHARS));
  const isComplete = diff.omittedLines === 0 && lines.every((line, index) => line === shown[index]);
  if (!isComplete) shown.push('[More differs. Read the file before changing it again.]');
  return { text: shown.join('\n'), isComplete };
}
