// Which of a draft's changes an apply or a commit takes.
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ChangedPath } from '../protocol/drafts.js';
import { toCopy } from '../workspace/copy-paths.js';
import { entryAt, realPathOf } from '../workspace/files/real-path.js';
import { displayPath, foldersAbove, isInside } from '../workspace/paths.js';
import type { Changes } from './changes.js';
import { Conflict, type Step } from './three-way.js';
import { addsConflictMarkers } from './update.js';

const STILL_MS = 300;

export type GuardedChange = ChangedPath & { guard?: string };

export interface Chosen {
  /** Deletions come first, as a file may take the place of a folder. */
  paths: string[];
  /** Each guarded path that was not named, with the reason. */
  held: Record<string, string>;
  /** Throws a `Conflict` if the copy's file must not be taken as it is now. */
  stepOf(path: string): Step;
  isNamed(path: string): boolean;
}

/** With `isBusy`, a command is running in the copy, so a file is taken only if it stays as it is for a moment. */
export async function choose(changes: Changes, named: readonly string[] | undefined, isBusy = false): Promise<Chosen> {
  const { names, within } = await namedChanges(changes, named);
  const isHeld = ({ path, guard }: GuardedChange): boolean => guard !== undefined && !names.has(path);
  const chosen = within.filter((change) => !isHeld(change));
  const deletedFirst = chosen.toSorted((a, b) => Number(b.kind === 'deleted') - Number(a.kind === 'deleted'));
  const stampOf = (path: string): string => {
    const stats = entryAt(toCopy(changes.roots, path));
    return `${stats?.ctimeMs} ${stats?.size}`;
  };
  const stamps = new Map(chosen.map(({ path }) => [path, stampOf(path)]));
  if (isBusy) await sleep(STILL_MS);
  return {
    paths: deletedFirst.map(({ path }) => path),
    held: Object.fromEntries(within.filter(isHeld).map(({ path, guard = '' }) => [path, guard])),
    isNamed: (path) => names.has(path),
    stepOf: (path) => {
      // A command may still be at work in the copy.
      const step = changes.stepOf(path);
      if (stampOf(path) !== stamps.get(path)) throw new Conflict('is still being written in the draft');
      if (addsConflictMarkers(step)) throw new Conflict('still has conflict markers');
      const guard = names.has(path) ? undefined : changes.guardOn(path, step.to);
      if (guard) throw new Conflict(guard);
      return step;
    },
  };
}

/** The changes at or below these names. Throws if one has none, as it is then likely a slip. */
export async function namedChanges(
  changes: Changes,
  named: readonly string[] | undefined,
): Promise<{ names: Set<string>; within: GuardedChange[] }> {
  const folders = changes.roots.map(({ project }) => project);
  const names = new Set(named?.map((name) => projectPath(folders, name)));
  if (named) await changes.admit([...names]);
  const all = await changes.map((change, { to }) => ({ ...change, guard: changes.guardOn(change.path, to) }));
  if (!named) return { names, within: all };
  const used = new Set<string>();
  const within = all.filter(({ path }) => {
    const own = [path, ...foldersAbove(path)].filter((name) => names.has(name));
    for (const name of own) used.add(name);
    return own.length > 0;
  });
  const unused = [...names].find((name) => !used.has(name));
  if (unused !== undefined) throw new Error(`The draft has no change in ${displayPath(folders, unused)}.`);
  return { names, within };
}

/** The way to the project may lead through a link. No link inside it is followed. */
function projectPath(folders: readonly string[], name: string): string {
  const path = resolve(folders[0] ?? '', name);
  const spellings = (path: string): string[] =>
    dirname(path) === path
      ? [path]
      : [...spellings(dirname(path)).map((above) => join(above, basename(path))), realPathOf(path)];
  const isInProject = (spelling: string): boolean => folders.some((folder) => isInside(folder, spelling));
  return isInProject(path) ? path : (spellings(path).find(isInProject) ?? path);
}
