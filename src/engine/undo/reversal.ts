// Undo takes back changes, and redo takes back undos, by the same means.
import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import type { UndoEntry, UndoScope } from '../../protocol/undo.js';
import type { Ledger, Reversal, Step } from '../../store/checkpoints/ledger.js';
import { isFolderMove, type Move, pathsOf, same, worthListing } from '../../store/checkpoints/state.js';
import { Pacer } from '../../store/pacer.js';
import type { Files } from '../../workspace/files/files.js';
import { isInside, resolvePath } from '../../workspace/paths.js';
import type { CheckpointHost } from './host.js';
import { type Plan, planReversal } from './plan.js';
import { inWorkingOrder, restore } from './restore.js';

export type Direction = UndoEntry['direction'];

export async function planFor(
  direction: Direction,
  scope: UndoScope | undefined,
  { workspace }: CheckpointHost,
  ledger: Ledger,
): Promise<Plan> {
  const steps: Step[] = direction === 'undo' ? ledger.standing : [...ledger.undos.values()];
  if (scope === undefined) return planLatest(steps, workspace.files, ledger);
  let wanted: (step: Step) => boolean;
  if (typeof scope === 'object' && 'path' in scope) {
    // A link that a command made is named by its own path, not by its target's.
    const path = steps.some((step) => step.path === scope.path) ? scope.path : await resolvePath(workspace, scope.path);
    wanted = (step) => step.path === path || (isFolderMove(step) && isInside(step.path, path));
  } else {
    wanted = (step) =>
      turnsOf(step, ledger).some((turn) => (typeof scope === 'number' ? turn === scope : turn >= scope.fromTurn));
  }
  return planReversal(steps.filter(wanted), workspace.files, ledger.blobs);
}

/** The latest turn or undo. One that ended in conflicts is passed over for as long as they remain. */
async function planLatest(steps: Step[], files: Files, ledger: Ledger): Promise<Plan> {
  const groupOf = (step: Step): number | string => (step.type === 'change' ? step.turn : step.batch);
  for (const group of new Set(steps.map(groupOf).reverse())) {
    const own = steps.filter((step) => groupOf(step) === group);
    const plan = await planReversal(own, files, ledger.blobs);
    const isNew = own.some(({ id }) => !ledger.conflicted.has(id));
    if (isNew || plan.moves.some((move) => !isFolderMove(move) && !same(move.before, move.after))) return plan;
  }
  return { moves: [], conflicts: [], kept: [] };
}

export async function carryOut(plan: Plan, type: Direction, host: CheckpointHost, ledger: Ledger): Promise<UndoEntry> {
  const batch = randomUUID();
  const all = [...plan.moves.flatMap(({ steps }) => steps), ...plan.conflicts];
  const turns = [...new Set(all.flatMap((step) => turnsOf(step, ledger)))];
  const conflicts = [...plan.conflicts];
  const made: Move[] = [];
  const pacer = new Pacer();
  for (const { steps, ...move } of inWorkingOrder(plan.moves)) {
    if (pacer.due) await pacer.pause();
    const reversal: Reversal = { type, id: randomUUID(), batch, takesBack: steps.map(({ id }) => id), ...move };
    if (same(move.before, move.after)) {
      ledger.add([reversal]);
      continue;
    }
    ledger.add([{ type: 'writing', steps: [reversal] }]);
    host.marker.note(move.path);
    const done = await restore(move, host.workspace.files, ledger.blobs).then(
      () => true,
      () => false,
    );
    ledger.add([...(done ? [reversal] : []), { type: 'settled' }]);
    if (done) made.push(move);
    else conflicts.push(...steps);
  }
  for (const { path, after } of made.toReversed()) {
    if (after?.kind === 'folder' && (after.mode & 0o700) !== 0o700) chmodSync(path, after.mode);
  }
  const ids = [...conflicts, ...plan.kept].map(({ id }) => id);
  if (ids.length > 0) ledger.add([{ type: 'conflict', ids }]);
  return {
    type: 'undo',
    direction: type,
    restored: pathsOf(made),
    conflicts: pathsOf(conflicts),
    turns: statesOf(turns, ledger),
  };
}

function turnsOf(step: Step, { changes }: Ledger): number[] {
  return step.type === 'change' ? [step.turn] : step.takesBack.flatMap((id) => changes.get(id)?.turn ?? []);
}

function statesOf(turns: number[], ledger: Ledger): UndoEntry['turns'] {
  const standing = new Set(ledger.standing);
  return turns.map((turn) => {
    const changes = worthListing(ledger.changesOf(turn));
    const count = changes.filter((change) => standing.has(change)).length;
    return { turn, state: count === 0 ? 'undone' : count === changes.length ? 'standing' : 'partly_undone' };
  });
}
