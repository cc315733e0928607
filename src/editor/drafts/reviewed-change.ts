import { fileDiff } from '../../changes/file-diff.js';
import type { DraftChange } from '../../drafts/changes.js';
import type { DraftFile } from '../../protocol/panel.js';
import type { ChatChange } from '../../protocol/undo.js';
import { Pacer } from '../../store/pacer.js';

/** A draft's change as the changes view takes it. */
export interface ReviewedChange extends ChatChange {
  /** Why it is applied only by itself, as the rest of a sentence that starts with its name. */
  guard: string | undefined;
}

export function byPath(changes: readonly ReviewedChange[]): Map<string, ReviewedChange> {
  return new Map(changes.map((change) => [change.diff.path, change]));
}

/** A draft is listed again at each pause in the typing, so lines are compared only where `known` has other texts. */
export async function reviewedChanges(
  changes: readonly DraftChange[],
  folders: readonly string[],
  known: readonly ReviewedChange[],
): Promise<ReviewedChange[]> {
  const [earlier, reviewed, pacer] = [byPath(known), [] as ReviewedChange[], new Pacer()];
  for (const change of changes) {
    if (pacer.due) await pacer.pause();
    const same = earlier.get(change.path);
    const isSame = same?.before === change.before && same.after === change.after && !same.diff.remark;
    reviewed.push(isSame && !change.remark && same.guard === change.guard ? same : reviewedChangeOf(change, folders));
  }
  return reviewed;
}

function reviewedChangeOf(change: DraftChange, folders: readonly string[]): ReviewedChange {
  const { path, kind, before, after, remark, guard } = change;
  const lines = fileDiff(folders, { kind: 'write', path, before, after: after ?? '' });
  const diff = { ...lines, created: kind === 'created', deleted: kind === 'deleted', ...(remark && { remark }) };
  return { diff, before, after, guard };
}

/** Its row in the bar. */
export function fileOf({ diff, before, after, guard }: ReviewedChange, isEmptied: boolean): DraftFile {
  const { path, label, added, removed, created, deleted, remark, whitespaceOnly } = diff;
  const remarks = [
    created && (isEmptied ? 'emptied, so dropped' : 'new'),
    deleted && 'deleted',
    remark,
    whitespaceOnly && 'white space only',
  ];
  return {
    path,
    label,
    ...(before !== after && !isEmptied && { lines: { added, removed } }),
    remark: remarks.filter(Boolean).join(', '),
    guard: guard ?? null,
  };
}
