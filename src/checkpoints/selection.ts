// Which steps an undo may take back: only what is known to be the agent's, and never the only copy of anything.

import type { Files } from '../workspace/files/files.js';
import { lineage } from './certainty.js';
import { heldAmong } from './holds.js';
import { holdersOfMovedLines } from './moved-lines.js';
import { type Plan, planReversal } from './plan.js';
import { bringsContent, fingerprintAt, removesContent } from './store/blobs.js';
import type { Change, Ledger, Source, Step } from './store/ledger.js';
import { contentHash, type State, same, sameContent } from './store/state.js';

/** `uncertain` waits for the user's choice. `held` stays whatever they choose. */
type Verdict = 'uncertain' | 'held' | 'conflict';

export interface Selection extends Plan {
  uncertain: Step[];
  held: Step[];
}

export interface Candidates {
  steps: Step[];
  /** What came after them, and stays. */
  later: Step[];
  /** The user has chosen to take back uncertain changes too. */
  all: boolean;
}

/** `failed` are steps that could not be taken back just now. */
export async function select(
  { steps, later, all }: Candidates,
  files: Files,
  ledger: Ledger,
  failed: Step[] = [],
): Promise<Selection> {
  const left = new Map<Step, Verdict>(failed.map((step) => [step, 'conflict']));
  const changes = steps.filter((step) => step.type === 'change');
  for (const change of heldAmong(changes, ledger)) left.set(change, 'held');
  for (const change of all ? [] : changes) {
    if (!left.has(change) && needsChoice(change, ledger)) left.set(change, 'uncertain');
  }
  // Leaving one step can make another the only copy of something.
  for (;;) {
    const taken = steps.filter((step) => !left.has(step));
    const plan = await planReversal(taken, files, ledger.blobs);
    const known = left.size;
    leaveBlocked(plan, left);
    leaveEditedArrivals(taken, plan, left);
    if (left.size === known) leaveOnlyCopies(taken, left, ledger);
    if (left.size === known && !all) leaveCopiesOfLostSources(taken, plan, left, ledger);
    if (left.size === known && !all) {
      for (const step of await holdersOfMovedLines(taken, [...left.keys(), ...later], ledger.blobs))
        left.set(step, 'uncertain');
    }
    if (left.size > known) continue;
    const having = (verdict: Verdict): Step[] => steps.filter((step) => left.get(step) === verdict);
    return { ...plan, conflicts: having('conflict'), uncertain: having('uncertain'), held: having('held') };
  }
}

/** Bringing back a deleted file harms nothing, unless it is half of a move that undo cannot follow. */
function needsChoice(change: Change, ledger: Ledger): boolean {
  if (ledger.commandOf(change)?.hold) return true;
  return change.by === 'command' && !change.certain && change.after !== null;
}

/** A step that only an uncertain change stands in the way of is no conflict: it goes when that does. */
function leaveBlocked({ conflicts, moves }: Plan, left: Map<Step, Verdict>): void {
  const waiting = new Set([...left].filter(([, verdict]) => verdict === 'uncertain').map(([{ path }]) => path));
  const holders = new Set([...waiting].flatMap(lineage));
  for (const step of conflicts) {
    const waits = holders.has(step.path) || lineage(step.path).some((path) => waiting.has(path));
    left.set(step, waits ? 'uncertain' : 'conflict');
  }
  // The uncertain change may be what took it back, and undoing that alone would bring it in again.
  const idle = moves.filter(({ path, before, after }) => waiting.has(path) && same(before, after));
  for (const step of idle.flatMap(({ steps }) => steps)) left.set(step, 'uncertain');
}

/** What was added to a file after `mv a b` belongs to `a`, and must not be merged into the `b` that it replaced. */
function leaveEditedArrivals(taken: Step[], { moves }: Plan, left: Map<Step, Verdict>): void {
  const vacated = new Set(taken.filter(({ after }) => after === null).map(({ before }) => contentHash(before)));
  for (const { before, after, steps } of moves) {
    const isMerge = !sameContent(before, after) && !sameContent(before, steps.at(-1)?.after ?? null);
    const arrives = (step: Step): boolean => bringsContent(step) && vacated.has(contentHash(step.after));
    const replaces = steps.some((step) => arrives(step) && removesContent(step));
    if (isMerge && replaces) for (const step of steps) left.set(step, 'conflict');
  }
}

/** Content does not go from its new place while it cannot return to its old one. */
function leaveOnlyCopies(taken: Step[], left: Map<Step, Verdict>, ledger: Ledger): void {
  const byContent = new Map<string | undefined, Step>();
  const byCommand = new Map<unknown, Step>();
  for (const step of left.keys()) {
    if (!removesContent(step)) continue;
    byContent.set(contentHash(step.before), step);
    const command = ledger.commandOf(step);
    if (command && step.after === null) byCommand.set(command, step);
  }
  for (const step of taken.filter(bringsContent)) {
    const origin = byCommand.get(ledger.commandOf(step)) ?? byContent.get(contentHash(step.after));
    if (!origin || origin.path === step.path) continue;
    left.set(step, left.get(origin) === 'uncertain' ? 'uncertain' : 'conflict');
  }
}

/** What `cp a b` made is all that remains of `a`, once that has changed or gone. */
function leaveCopiesOfLostSources(taken: Step[], plan: Plan, left: Map<Step, Verdict>, ledger: Ledger): void {
  const planned = new Map(plan.moves.map((move) => [move.path, move]));
  const copies = taken.filter(bringsContent);
  const unsafe = [
    ...new Set(copies.flatMap((step) => (step.type === 'change' && ledger.commandOf(step)) || [])),
  ].filter((command) => {
    const remains = ({ path, fingerprint }: Source): boolean => {
      const move = planned.get(path);
      if (!move) return fingerprintAt(path) === fingerprint;
      return (
        leadsTo(fingerprint, move.after, move.steps) || move.steps.some((step) => ledger.commandOf(step) === command)
      );
    };
    return !command.sources.every(remains);
  });
  for (const step of copies)
    if (unsafe.some((command) => command === ledger.commandOf(step))) left.set(step, 'uncertain');
}

/** Whether `start` has that content, or these steps alone gave it that, so that nothing in it is anyone else's. */
function leadsTo(hash: string, start: State, steps: Step[]): boolean {
  let reached = contentHash(start);
  for (const { before, after } of steps) {
    if (reached !== hash && reached === contentHash(before)) reached = contentHash(after);
  }
  return reached === hash;
}
