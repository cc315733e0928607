// Undo takes back changes, and redo takes back undos, by the same means.
import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { messageOf } from '../protocol/failure.js';
import type { UncoveredPath, UndoEntry, UndoResult, UndoScope } from '../protocol/undo.js';
import { Pacer } from '../store/pacer.js';
import { ChangedMeanwhile, systemCause } from '../workspace/files/file-errors.js';
import { isInside, resolvePath } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CheckpointHost } from './host.js';
import type { PlannedMove } from './plan.js';
import { earlierCopiesOf, uncoveredOf } from './reports.js';
import { inWorkingOrder, restore, STAGES } from './restore.js';
import { type Candidates, type Selection, select } from './selection.js';
import { bringsContent, removesContent } from './store/blobs.js';
import type { Ledger, Reversal, Step } from './store/ledger.js';
import { contentHash, isFolderMove, type Move, pathsOf, same, worthListing } from './store/state.js';

export interface Request {
  direction: UndoEntry['direction'];
  scope: UndoScope | undefined;
  /** Uncertain changes too. */
  all: boolean;
}

export interface ReversalPlan extends Selection {
  candidates: Candidates;
  /** The turns that are taken back as a whole, so that the user is told what they changed beyond undo's reach. */
  turns: number[];
}

export async function planFor(request: Request, workspace: Workspace, ledger: Ledger): Promise<ReversalPlan> {
  const { direction, all } = request;
  const scope = request.scope ?? (all ? ledger.unfinished : undefined);
  const steps: Step[] = direction === 'undo' ? ledger.standing : [...ledger.undos.values()];
  const plan = async (own: Step[], asked: number[] = []): Promise<ReversalPlan> => {
    const turns = direction === 'undo' ? asked : [];
    const last = turns.at(-1) ?? Number.POSITIVE_INFINITY;
    const candidates = { steps: own, later: steps.filter((step) => step.type === 'change' && step.turn > last), all };
    return { ...(await select(candidates, workspace.files, ledger)), candidates, turns };
  };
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
  const { files } = host.workspace;
  const involved = [...plan.moves.flatMap(({ steps }) => steps), ...plan.conflicts, ...plan.uncertain, ...plan.held];
  const turns = [...new Set([...involved.flatMap((step) => turnsOf(step, ledger)), ...plan.turns])];
  const pacer = new Pacer();
  const made: Move[] = [];
  const done = new Set<Step>();
  const failed: Step[] = [];
  const errors: UncoveredPath[] = [];
  const apply = async ({ steps, ...move }: PlannedMove): Promise<void> => {
    const reversal: Reversal = { type, id: randomUUID(), batch, takesBack: steps.map(({ id }) => id), ...move };
    if (!same(move.before, move.after)) {
      ledger.add([{ type: 'writing', steps: [reversal] }]);
      if (removesContent(move)) await ledger.flush([move.before]);
      host.marker.note(move.path);
      try {
        await restore(move, files, ledger.blobs);
      } catch (error) {
        failed.push(...steps);
        const reason = systemCause(error) ?? messageOf(error).replace(/\.$/, '');
        if (!(error instanceof ChangedMeanwhile)) errors.push({ path: move.path, reason });
        return ledger.add([{ type: 'settled' }]);
      }
      made.push(move);
    }
    ledger.add([reversal, { type: 'settled' }]);
    for (const step of steps) done.add(step);
  };

  if ((all || lostSince(Math.min(...turns), ledger)) && plan.moves.some(removesContent)) ledger.keep(batch);
  let selection: Selection = plan;
  for (const isDue of STAGES) {
    const failures = failed.length;
    const due = selection.moves.filter((move) => !move.steps.some((step) => done.has(step)) && isDue(move));
    for (const move of inWorkingOrder(due)) {
      if (pacer.due) await pacer.pause();
      await apply(move);
    }
    if (failed.length === failures) continue;
    // What could not be put back must not go from where it was moved to. If it has gone already, redo returns it.
    if (made.some(removesContent)) ledger.keep(batch);
    const steps = plan.candidates.steps.filter((step) => !done.has(step));
    selection = await select({ ...plan.candidates, steps }, files, ledger, failed);
  }
  for (const { path, after } of made.toReversed()) {
    if (after?.kind === 'folder' && (after.mode & 0o700) !== 0o700) chmodSync(path, after.mode);
  }
  const { conflicts, kept, uncertain, held } = selection;
  const unsaved = pathsOf(made.filter(({ before }) => before?.kind === 'unsaved'));
  const ids = [...conflicts, ...kept, ...uncertain, ...held].map(({ id }) => id);
  if (ids.length > 0) ledger.add([{ type: 'conflict', ids }]);
  if (turns.length > 0) ledger.add([{ type: 'told', turns: plan.turns, all }]);
  return {
    type: 'undo',
    direction: type,
    restored: pathsOf(made),
    conflicts: pathsOf(conflicts),
    uncertain: pathsOf(uncertain),
    uncovered: [...uncoveredOf(plan.turns, held, ledger), ...errors],
    ...earlierCopiesOf(conflicts, ledger),
    ...(unsaved.length > 0 && { unsaved }),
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

export function statesOf(turns: number[], ledger: Ledger): UndoEntry['turns'] {
  const standing = new Set(ledger.standing);
  return turns.map((turn) => {
    const changes = worthListing(ledger.changesOf(turn));
    const count = changes.filter((change) => standing.has(change)).length;
    return { turn, state: count === changes.length ? 'standing' : count === 0 ? 'undone' : 'partly_undone' };
  });
}
