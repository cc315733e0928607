// The diffs of an undo's preview, and of all that a chat has changed.

import { fileDiff } from '../changes/file-diff.js';
import type { ChangeDiff, ChatChange } from '../protocol/undo.js';
import { Pacer } from '../store/pacer.js';
import type { Workspace } from '../workspace/workspace.js';
import { textOf, unsavedText } from './contents.js';
import { isReachable } from './plan.js';
import { type Blobs, hashOf, stateAt } from './store/blobs.js';
import type { Ledger } from './store/ledger.js';
import { isFolderMove, type Move, modeOf, netMoves, same, worthListing } from './store/state.js';

export async function diffsOf(moves: Move[], blobs: Blobs, folders: readonly string[]): Promise<ChangeDiff[]> {
  const diffs: ChangeDiff[] = [];
  const pacer = new Pacer();
  for (const move of worthListing(moves.filter(({ before, after }) => !same(before, after)))) {
    if (pacer.due) await pacer.pause();
    diffs.push(diffOf(move, await textOf(move.before, blobs), await textOf(move.after, blobs), folders));
  }
  return diffs;
}

export async function chatChanges(ledger: Ledger, { files, folders }: Workspace): Promise<ChatChange[]> {
  const changes: ChatChange[] = [];
  const pacer = new Pacer();
  for (const { path, before: first, after: last } of worthListing(netMoves(ledger.standing))) {
    if (pacer.due) await pacer.pause();
    const move = { path, before: first, after: presentState(path, last) };
    const buffer = move.after?.kind === 'file' ? await unsavedText(files, path) : undefined;
    if (buffer !== undefined) move.after = { kind: 'unsaved', hash: hashOf(buffer) };
    const before = await textOf(first, ledger.blobs);
    const after = buffer ?? (move.after?.kind === 'file' ? await files.read(path).catch(() => null) : null);
    const onlyInBuffer = first?.kind === 'unsaved' || buffer !== undefined;
    if (same(first, move.after) || (onlyInBuffer && before === after)) continue;
    changes.push({ diff: diffOf(move, before, after, folders), before, after });
  }
  return changes;
}

function presentState(path: string, lastKnown: Move['after']): Move['after'] {
  try {
    return isReachable(path) ? stateAt(path) : null;
  } catch {
    return lastKnown;
  }
}

function diffOf(move: Move, before: string | null, after: string | null, folders: readonly string[]): ChangeDiff {
  const diff = fileDiff(folders, { kind: 'write', path: move.path, before, after: after ?? '' });
  const remark = remarkOn(move, before, after);
  return { ...diff, created: move.before === null, deleted: move.after === null, ...(remark && { remark }) };
}

function remarkOn(move: Move, oldText: string | null, newText: string | null): string | undefined {
  const { before, after } = move;
  const [oldMode, newMode] = [modeOf(before), modeOf(after)];
  if (after?.kind === 'link') return `Link to ${after.target}`;
  if (before?.kind === 'link') return `Was a link to ${before.target}`;
  if (oldMode !== undefined && newMode !== undefined && oldMode !== newMode && before?.kind === after?.kind) {
    return `Mode ${oldMode.toString(8)} to ${newMode.toString(8)}`;
  }
  if (isFolderMove(move) || after?.kind === 'folder') return 'Folder';
  if (before?.kind === 'folder') return 'Was a folder';
  return (before && oldText === null) || (after && newText === null) ? 'Binary file' : undefined;
}
