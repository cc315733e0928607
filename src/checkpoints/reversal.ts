// Undo takes back changes, and redo takes back undos, by the same means.
import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import type { UndoEntry, UndoResult, UndoScope } from '../protocol/undo.js';
import { Pacer } from '../store/pacer.js';
import { isInside, resolvePath } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CheckpointHost } from './host.js';
import { uncoveredOf } from './reports.js';
import { inWorkingOrder, restore } from './restore.js';
import { type Selection, select } from './selection.js';
import { bringsContent } from './store/blobs.js';
import type { Ledger, Reversal, Step } from './store/ledger.js';
import { contentHash, isFolderMove, type Move, pathsOf, same, worthListing } from './store/state.js';

export interface Request {
  direction: UndoEntry['direction'];
  scope: UndoScope | undefined;
  /** Uncertain changes too. */
  all: boolean;
}

export interface ReversalPlan extends Selection {
  /** The turns that are taken back as a whole, so that the user is told what they changed beyond undo's reach. */
  turns: number[];
}

export async function planFor(request: Request, workspace: Workspace, ledger: Ledger): Promise<ReversalPlan> {
  const { direction, all } = request;
  const scope = request.scope ?? (all ? ledger.unfinished : undefined);
  const steps: Step[] = direction === 'undo' ? ledger.standing : [...ledger.undos.values()];
  const plan = async (own: Step[], turns: number[] = []): Promise<ReversalPlan> => ({
    ...(await select(own, all, workspace.files, ledger)),
    turns: direction === 'undo' ? turns : [],
  });
  if (typeof scope === 'object' && 'path' in scope) return plan(await stepsOfFile(scope.path, steps, workspace));
  if (scope !== undefined) {
    const wanted = (turn: number): boolean => (typeof scope === 'number' ? turn === scope : turn >= scope.fromTurn);
    const own = steps.filter((step) => turnsOf(step, ledger).some(wanted));
    return plan(own, ledger.touchedTurns.filter(wanted));
  }
  // The latest turn or undo. One of which the user has been told what stays is passed over while that cannot go.
  const groupOf = (step: Step): number | string => (step.type === 'change' ? step.turn : step.batch);
  for (const group of (direction === 'undo' ? ledger.touchedTurns : [...new Set(steps.map(groupOf))]).reverse()) {
    const own = steps.filter((step) => groupOf(step) === group);
    const turns = typeof group === 'number' ? [group] : [];
    const found = await plan(own, turns);
    const isNew = turns.some((turn) => ledger.untold.has(turn)) || own.some(({ id }) => !ledger.left.has(id));
    if (isNew || found.moves.some((move) => !isFolderMove(move) && !same(move.before, move.after))) return found;
  }
  return plan([]);
}

/** With the folders that were made for it, and the file that it was moved from. */
async function stepsOfFile(named: string, steps: Step[], workspace: Workspace): Promise<Step[]> {
  // A link that a command made is named by its own path, not by its target's.
  const path = steps.some((step) => step.path === named) ? named : await resolvePath(workspace, named);
  const own = steps.filter((step) => step.path === path && bringsContent(step));
  const isOrigin = (step: Step): boolean =>
    step.after === null && own.some(({ after }) => contentHash(after) === contentHash(step.before));
  return steps.filter(
    (step) => step.path === path || (isFolderMove(step) ? isInside(step.path, path) : isOrigin(step)),
  );
}

export async function applyPlan(
  plan: ReversalPlan,
  { direction: type, all }: Request,
  host: CheckpointHost,
  ledger: Ledger,
): Promise<UndoEntry & UndoResult> {
  const batch = randomUUID();
  const { uncertain, held } = plan;
  const involved = [...plan.moves.flatMap(({ steps }) => steps), ...plan.conflicts, ...uncertain, ...held];
  const turns = [...new Set([...involved.flatMap((step) => turnsOf(step, ledger)), ...plan.turns])];
  const conflicts = [...plan.conflicts];
  const made: Move[] = [];
  const pacer = new Pacer();
  const removes = ({ before, after }: Move): boolean => bringsContent({ before: after, after: before });
  if ((all || lostSince(Math.min(...turns), ledger)) && plan.moves.some(removes)) ledger.keep(batch);
  for (const { steps, ...move } of inWorkingOrder(plan.moves)) {
    if (pacer.due) await pacer.pause();
    const reversal: Reversal = { type, id: randomUUID(), batch, takesBack: steps.map(({ id }) => id), ...move };
    if (same(move.before, move.after)) {
      ledger.add([reversal]);
      continue;
    }
    ledger.add([{ type: 'writing', steps: [reversal] }]);
    if (removes(move)) await ledger.flush([move.before]);
    host.marker.note(move.path);
    const done = await restore(move, host.workspace.files, ledger.blobs).then(
      () => true,
      () => false,
    );
    ledger.add([...(done ? [reversal] : []), { type: 'settled' }]);
    if (done) made.push(move);
    else conflicts.push(...steps);
  }
  // A move may have been left half undone.
  if (conflicts.length > plan.conflicts.length && made.some(removes)) ledger.keep(batch);
  for (const { path, after } of made.toReversed()) {
    if (after?.kind === 'folder' && (after.mode & 0o700) !== 0o700) chmodSync(path, after.mode);
  }
  const ids = [...conflicts, ...plan.kept, ...uncertain, ...held].map(({ id }) => id);
  if (ids.length > 0) ledger.add([{ type: 'conflict', ids }]);
  if (turns.length > 0) ledger.add([{ type: 'told', turns: plan.turns, all }]);
  return {
    type: 'undo',
    direction: type,
    restored: pathsOf(made),
    conflicts: pathsOf(conflicts),
    uncertain: pathsOf(uncertain),
    uncovered: uncoveredOf(plan.turns, held, ledger),
    turns: statesOf(turns, ledger),
  };
}

/** Whether a file beyond undo has changed from a turn on, so that what the agent wrote may be all that is left of it. */
function lostSince(first: number, { uncovered }: Ledger): boolean {
  const gaps = [...uncovered].flatMap(([turn, paths]) => (turn >= first ? [...paths.values()] : []));
  return gaps.some(({ reason }) => reason === 'outside' || reason === 'noCopy');
}

function turnsOf(step: Step, { changes }: Ledger): number[] {
  return step.type === 'change' ? [step.turn] : step.takesBack.flatMap((id) => changes.get(id)?.turn ?? []);
}

function statesOf(turns: number[], ledger: Ledger): UndoEntry['turns'] {
  const standing = new Set(ledger.standing);
  return turns.map((turn) => {
    const changes = worthListing(ledger.changesOf(turn));
    const count = changes.filter((change) => standing.has(change)).length;
    return { turn, state: count === changes.length ? 'standing' : count === 0 ? 'undone' : 'partly_undone' };
  });
}
