import { dirname } from 'node:path';

/** What is at a path. `unsaved` is the text of an editor's buffer, and null is nothing. */
export type State =
  | null
  | { kind: 'file'; hash: string; mode: number; inode: number }
  /** `savedHash` is that of the file under the buffer. */
  | { kind: 'unsaved'; hash: string; savedHash?: string | undefined }
  | { kind: 'link'; target: string }
  | { kind: 'folder'; mode: number };

export interface Move {
  path: string;
  before: State;
  after: State;
}

export function sameContent(a: State, b: State): boolean {
  const contentOf = (state: State): string | undefined => (state?.kind === 'link' ? state.target : contentHash(state));
  return a?.kind === b?.kind && contentOf(a) === contentOf(b);
}

export function contentHash(state: State): string | undefined {
  return state && 'hash' in state ? state.hash : undefined;
}

export function modeOf(state: State): number | undefined {
  return state && 'mode' in state ? state.mode : undefined;
}

export function same(a: State, b: State): boolean {
  return sameContent(a, b) && modeOf(a) === modeOf(b);
}

/** It was made in a buffer, and the file is still as it was then. */
export function wasNeverSaved({ before, after }: Move, onDisk: State): boolean {
  const inBuffer = before?.kind === 'unsaved' && after?.kind === 'unsaved';
  return inBuffer && onDisk?.kind === 'file' && before.savedHash === onDisk.hash;
}

export function isFolderMove({ before, after }: Move): boolean {
  return [before, after].every((state) => state === null || state.kind === 'folder');
}

export function byPath<Item extends { path: string }>(items: Iterable<Item>): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(item.path);
    if (group) group.push(item);
    else groups.set(item.path, [item]);
  }
  return groups;
}

/** From before the first of a path's moves to after the last. */
export function netMoves(moves: Iterable<Move>): Move[] {
  return [...byPath(moves)].map(([path, own]) => ({
    path,
    before: own[0]?.before ?? null,
    after: own.at(-1)?.after ?? null,
  }));
}

/** Leaves out a folder if something in it is listed. */
export function worthListing<Item extends Move>(moves: Item[]): Item[] {
  const parents = new Set(moves.map(({ path }) => dirname(path)));
  return moves
    .filter((move) => !(isFolderMove(move) && parents.has(move.path)))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

export function pathsOf(moves: Move[]): string[] {
  return [...new Set(worthListing(moves).map(({ path }) => path))];
}
