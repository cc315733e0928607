// An undo that lands in an editor's buffer lasts only if the user saves that.
import { randomUUID } from 'node:crypto';
import type { UndoEntry, UndoResult } from '../protocol/undo.js';
import type { Files } from '../workspace/files/files.js';
import { presentAt } from './certainty.js';
import { unsavedText } from './contents.js';
import { planReversal } from './plan.js';
import { statesOf } from './reversal.js';
import type { Ledger } from './store/ledger.js';
import { byPath, same, wasNeverSaved } from './store/state.js';

/** Lets the changes stand again whose undo was thrown away with its buffer, so that they can be undone once more. */
export async function dropDiscardedUndos(files: Files, ledger: Ledger): Promise<(UndoEntry & UndoResult) | undefined> {
  const restored: string[] = [];
  const turns = new Set<number>();
  for (const [path, inBuffer] of byPath(
    [...ledger.undos.values()].filter(({ before }) => before?.kind === 'unsaved'),
  )) {
    const onDisk = presentAt(path);
    const undos = inBuffer.filter((undo) => wasNeverSaved(undo, onDisk));
    if (undos.length === 0 || (await unsavedText(files, path)) !== undefined) continue;
    const undone = new Set(undos.flatMap(({ takesBack }) => takesBack));
    const changes = [...ledger.changes.values()].filter(({ id }) => undone.has(id));
    // The changes may have gone with the buffer too.
    const [move] = (await planReversal(changes, files, ledger.blobs)).moves;
    if (!move || same(move.before, move.after)) continue;
    const takesBack = undos.map(({ id }) => id);
    ledger.add([
      { type: 'redo', id: randomUUID(), batch: randomUUID(), takesBack, path, before: onDisk, after: onDisk },
    ]);
    restored.push(path);
    for (const { turn } of changes) turns.add(turn);
  }
  if (restored.length === 0) return undefined;
  const result = { restored, conflicts: [], uncertain: [], uncovered: [] };
  return { type: 'undo', direction: 'redo', discarded: true, ...result, turns: statesOf([...turns], ledger) };
}
