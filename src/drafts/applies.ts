// Applying a draft's changes to the project, and taking that back. Each move is on record before it is made.
import { dirname, isAbsolute, resolve } from 'node:path';
import { isReachable } from '../checkpoints/plan.js';
import type { Blobs } from '../checkpoints/store/blobs.js';
import { LineLog } from '../checkpoints/store/line-log.js';
import { byPath, isFolderMove, type Move, type State } from '../checkpoints/store/state.js';
import { clearLeftovers } from '../workspace/files/leftovers.js';
import { entriesOf, entryAt } from '../workspace/files/real-path.js';
import type { Base } from './base.js';
import { makeMoves, planEmptied, planStep, planText, reasonOf, type Target } from './moves.js';
import { Conflict, keepable, mergeVersions, type Step } from './three-way.js';
import { type KeptVersion, keep, kept, versionAt } from './versions.js';

type Line =
  /** A process starts to apply or to undo, and has finished. */
  | { type: 'begin'; pid: number; undo?: true }
  | { type: 'end' }
  | { type: 'move'; move: Move }
  /** The last move was not made. */
  | { type: 'failed' }
  /** The base moved on. */
  | { type: 'base'; move: Move }
  /** A path of the last apply needs no more undoing. */
  | { type: 'undone'; path: string }
  | { type: 'forgotten' };

interface Apply {
  moves: Move[];
  base: Move[];
  /** How often it was undone, if only in part. */
  undos: number;
}

/** All paths are the project's. */
export interface Outcome {
  /** Left as they were. */
  conflicts: string[];
  /** Why each path was left, as the rest of a sentence that starts with its name. */
  reasons: Record<string, string>;
  /** Changed in an editor's buffer, which the user has yet to save. */
  unsaved: string[];
}

export interface UndoneApply extends Outcome {
  restored: string[];
  /** For a conflict, a file that holds what the user had before the apply. */
  earlierCopies: Record<string, string>;
}

/** The draft's side of an apply. */
interface Source {
  base: Base;
  /** May throw a `Conflict`. */
  stepOf(path: string): Step;
  /** Undefined if the copy has no such folder. */
  folderMode(path: string): number | undefined;
}

export class Applies {
  readonly #log: LineLog<Line>;

  constructor(
    path: string,
    private readonly blobs: Blobs,
  ) {
    this.#log = new LineLog(path);
  }

  get canUndo(): boolean {
    return this.#read().applies.length > 0;
  }

  get isHalfApplied(): boolean {
    const { applies, crashed } = this.#read();
    return applies.length > 0 && Boolean(crashed || applies.at(-1)?.undos);
  }

  /** All that an undo could need, or has pointed the user to. */
  get states(): State[] {
    return this.#log.read().flatMap((line) => ('move' in line ? [line.move.before, line.move.after] : []));
  }

  /** `paths` come in working order. */
  async apply(
    paths: string[],
    { base, stepOf, folderMode }: Source,
    files: Target['files'],
  ): Promise<Outcome & { applied: string[] }> {
    const target = { files, blobs: this.blobs, folderMode };
    const isFolder = (path: string): boolean => folderMode(path) !== undefined;
    const recorded = async (move: Move, make: () => Promise<void>): Promise<void> => {
      this.#add({ type: 'move', move });
      await make().catch((error) => {
        this.#add({ type: 'failed' });
        throw error;
      });
    };
    const { done, ...outcome } = await this.#each(paths, {}, async (path) => {
      const step = stepOf(path);
      const [from, to] = [keepable(step.from), keepable(step.to)];
      const moves = await makeMoves(
        () => planStep(path, { from: asInProject(path, from), to }, target),
        target,
        recorded,
      );
      // A folder that the user is filling just now stays.
      if (to === null) await makeMoves(() => planEmptied(path, isFolder), target, recorded).catch(() => []);
      this.#add({ type: 'base', move: { path, before: keep(from, this.blobs), after: keep(to, this.blobs) } });
      base.move(path, to);
      return moves;
    });
    return { applied: done, ...outcome };
  }

  /** Takes back the last apply, by merge. What conflicts can be tried once more, and is then given up. */
  async undo(base: Base, files: Target['files']): Promise<UndoneApply> {
    const { moves = [], base: baseMoves = [], undos = 0 } = this.#read().applies.at(-1) ?? {};
    const target = { files, blobs: this.blobs };
    const movesOf = byPath(moves.toReversed());
    const paths = [...new Set([...movesOf.keys(), ...baseMoves.map(({ path }) => path)])];
    const bases = new Map(baseMoves.map((move) => [move.path, move]));
    const { done, ...outcome } = await this.#each(paths, { undo: true }, async (path) => {
      const made: Move[] = [];
      for (const move of movesOf.get(path) ?? []) made.push(...(await makeMoves(() => planUndo(move, target), target)));
      const baseMove = bases.get(path);
      if (baseMove) await this.#moveBack(base, baseMove);
      this.#add({ type: 'undone', path });
      return made;
    });
    if (undos > 0 && done.length === 0 && outcome.conflicts.length > 0) this.#add({ type: 'forgotten' });
    const earlierCopies = outcome.conflicts.flatMap((path) => {
      const before = movesOf.get(path)?.at(-1)?.before;
      return before && 'hash' in before ? [[path, this.blobs.pathOf(before.hash)]] : [];
    });
    const restored = done.filter((path) => bases.has(path) || !movesOf.get(path)?.every(isFolderMove));
    return { restored, ...outcome, earlierCopies: Object.fromEntries(earlierCopies) };
  }

  /** So the changes are the draft's again. The base may have taken in the user's newer work since. */
  async #moveBack(base: Base, { path, before, after }: Move): Promise<void> {
    const [from, to] = [kept(after, this.blobs), kept(before, this.blobs)];
    base.move(path, await mergeVersions(path, { from, to }, base.versionOf(path)).catch(() => to));
  }

  async #each(
    paths: string[],
    { undo }: { undo?: true },
    action: (path: string) => Promise<Move[]>,
  ): Promise<Outcome & { done: string[] }> {
    const outcome: Outcome & { done: string[] } = { done: [], conflicts: [], reasons: {}, unsaved: [] };
    if (paths.length === 0) return outcome;
    const { applies, crashed } = this.#read();
    if (crashed)
      for (const folder of new Set(applies.at(-1)?.moves.map(({ path }) => dirname(path))))
        clearLeftovers(folder, crashed);
    this.#add({ type: 'begin', pid: process.pid, undo });
    for (const path of paths) {
      try {
        const moves = await action(path);
        outcome.done.push(path);
        if (moves.some(({ after }) => after?.kind === 'unsaved')) outcome.unsaved.push(path);
      } catch (error) {
        outcome.conflicts.push(path);
        outcome.reasons[path] = reasonOf(error);
      }
    }
    this.#add({ type: 'end' });
    for (const list of [outcome.done, outcome.conflicts, outcome.unsaved]) list.sort();
    return outcome;
  }

  #add(line: Line): void {
    this.#log.append([line], { flush: line.type === 'move' });
  }

  /** An apply that follows one which a crash cut short is part of it, so one undo takes back both. */
  #read(): { applies: Apply[]; crashed?: number } {
    const applies: Apply[] = [];
    const undone = new Set<string>();
    let open: { pid: number; undo?: true } | undefined;
    const settle = (): void => {
      const last = applies.pop();
      if (!last) return;
      const [moves = [], base = []] = [last.moves, last.base].map((all) => all.filter(({ path }) => !undone.has(path)));
      if (base.length > 0 || !moves.every(isFolderMove)) applies.push({ ...last, moves, base });
      undone.clear();
    };
    for (const line of this.#log.read()) {
      if (line.type === 'begin' && open?.undo) settle();
      const last = applies.at(-1);
      if (line.type === 'begin') {
        if (line.undo && last) last.undos++;
        else if (!line.undo && (!open || open.undo)) applies.push({ moves: [], base: [], undos: 0 });
        open = line;
      } else if (line.type === 'move') last?.moves.push(line.move);
      else if (line.type === 'failed') last?.moves.pop();
      else if (line.type === 'base') last?.base.push(line.move);
      else if (line.type === 'undone') undone.add(line.path);
      else if (line.type === 'forgotten') applies.pop();
      else {
        open = undefined;
        settle();
      }
    }
    settle();
    return { applies, crashed: open?.pid };
  }
}

/** A move that was never made, as after a crash, needs nothing. */
async function planUndo({ path, before, after }: Move, target: Target): Promise<Move[]> {
  const { files, blobs } = target;
  if (before?.kind === 'unsaved' && after?.kind === 'unsaved') {
    const shown = isReachable(path) && !entryAt(path)?.isSymbolicLink() ? await files.read(path) : null;
    if (shown === null) throw new Conflict('has been deleted');
    return planText(path, shown, blobs.get(after.hash).toString(), blobs.get(before.hash).toString(), blobs);
  }
  if (after?.kind === 'folder') {
    const isEmpty = isReachable(path) && entryAt(path)?.isDirectory() && entriesOf(path).length === 0;
    return isEmpty ? [{ path, before: blobs.stateAt(path), after: null }] : [];
  }
  const moves = await planStep(path, { from: kept(after, blobs), to: kept(before, blobs) }, target);
  if (before?.kind !== 'folder') return moves;
  const isFree = moves.length > 0 || (isReachable(path) && !entryAt(path));
  return isFree ? [...moves, { path, before: null, after: before }] : [];
}

/** The base has an absolute link into the project in the relative form that its copy was given. */
function asInProject(path: string, version: KeptVersion): KeptVersion {
  if (version?.kind !== 'link') return version;
  const present = versionAt(path);
  const isAbsoluteLink = present?.kind === 'link' && isAbsolute(present.target);
  return isAbsoluteLink && resolve(present.target) === resolve(dirname(path), version.target) ? present : version;
}
