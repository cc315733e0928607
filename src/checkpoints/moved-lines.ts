// Code moves between files as two edits, a cut and a paste. Taking back the paste alone would leave it nowhere.
import { Pacer } from '../store/pacer.js';
import { textOf } from './contents.js';
import { type Blobs, bringsContent, removesContent } from './store/blobs.js';
import { byPath, type Move, type State } from './store/state.js';

const HAS_WORD = /[\p{L}\p{N}]/u;

/** Those of `taken` that added a line which one of `staying` removed from another file. */
export async function holdersOfMovedLines<Item extends Move>(
  taken: Item[],
  staying: Move[],
  blobs: Blobs,
): Promise<Item[]> {
  const pastes = taken.filter(bringsContent);
  if (pastes.length === 0) return [];
  const pacer = new Pacer();
  const linesOf = async (state: State): Promise<Set<string>> => {
    if (pacer.due) await pacer.pause();
    const text = await textOf(state, blobs).catch(() => null);
    return new Set(text?.split(/[\r\n]+/).map((line) => line.trim()));
  };
  const added = async (from: State, to: State): Promise<string[]> => {
    const old = await linesOf(from);
    return [...(await linesOf(to))].filter((line) => !old.has(line) && HAS_WORD.test(line));
  };

  const movesOf = byPath([...taken, ...staying]);
  const cut = new Set<string>();
  for (const [path, cuts] of byPath(staying.filter(removesContent))) {
    const lines = new Set<string>();
    for (const { before, after } of cuts) for (const line of await added(after, before)) lines.add(line);
    // What these same steps wrote there is not the user's.
    for (const { before, after } of movesOf.get(path) ?? []) {
      for (const line of await added(before, after)) lines.delete(line);
    }
    for (const line of lines) cut.add(line);
  }
  const holders: Item[] = [];
  for (const paste of cut.size > 0 ? pastes : []) {
    if ((await added(paste.before, paste.after)).some((line) => cut.has(line))) holders.push(paste);
  }
  return holders;
}
