// What the journal says of checkpoints, to the user and to the model.
import type { NoteEntry } from '../../protocol/entries.js';
import type { ChangedFile, TurnChangesEntry, UndoEntry } from '../../protocol/undo.js';
import type { Ledger } from '../../store/checkpoints/ledger.js';
import { netMoves, same, worthListing } from '../../store/checkpoints/state.js';
import { displayPath } from '../../workspace/paths.js';

const MAX_LISTED = 200;
const MAX_TOLD = 20;

export function turnChanges(turn: number, ledger: Ledger, folders: readonly string[]): TurnChangesEntry {
  const changes = ledger.changesOf(turn);
  const byCommand = new Set(changes.filter(({ by }) => by === 'command').map(({ path }) => path));
  const moves = worthListing(netMoves(changes).filter(({ before, after }) => !same(before, after)));
  const files = moves.slice(0, MAX_LISTED).map(
    ({ path, before, after }): ChangedFile => ({
      path,
      label: displayPath(folders, path),
      change: before === null ? 'created' : after === null ? 'deleted' : 'changed',
      duringCommand: byCommand.has(path),
    }),
  );
  const uncovered = (ledger.uncovered.get(turn) ?? []).toSorted().slice(0, MAX_LISTED);
  return { type: 'checkpoint', turn, files, omittedFiles: moves.length - files.length, uncovered };
}

export function noteOf({ direction, restored, conflicts }: UndoEntry, folders: readonly string[]): NoteEntry {
  const list = (paths: string[]): string => {
    const names = paths.slice(0, MAX_TOLD).map((path) => JSON.stringify(displayPath(folders, path)));
    return names.join(', ') + (paths.length > MAX_TOLD ? ` and ${paths.length - MAX_TOLD} more` : '');
  };
  const did = direction === 'undo' ? 'undid your changes to' : 'brought back your undone changes to';
  const left = conflicts.length > 0 ? ` These were left as they are: ${list(conflicts)}.` : '';
  return { type: 'note', topic: 'undo', text: `The user ${did} ${list(restored)}.${left} Read before you edit.` };
}
