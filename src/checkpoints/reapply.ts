// The three-way merge of undo, for whatever can be at a path: content, kind and mode.

import { mergeChanges } from '../changes/merge.js';
import { encodingOf, looksBinary } from '../workspace/files/encoding.js';
import { splice } from '../workspace/files/splice.js';
import { textOf } from './contents.js';
import type { Blobs } from './store/blobs.js';
import { modeOf, type State, same, sameContent } from './store/state.js';

/** What `present` becomes by the change that leads `from` one state `to` another. Undefined if they conflict. */
export async function carry(present: State, from: State, to: State, blobs: Blobs): Promise<State | undefined> {
  if ([present, from, to].some((state) => state?.kind === 'unsaved')) {
    return same(present, to) ? present : merge(present, from, to, blobs);
  }
  if (same(present, from)) return to;
  const content = await carryContent(present, from, to, blobs);
  if (!content || !('mode' in content) || content.kind !== present?.kind) return content;
  const modeStands = modeOf(present) === modeOf(from) && to?.kind === content.kind;
  return { ...content, mode: (modeStands ? modeOf(to) : modeOf(present)) ?? content.mode };
}

async function carryContent(present: State, from: State, to: State, blobs: Blobs): Promise<State | undefined> {
  if (sameContent(present, from)) return to;
  if (sameContent(present, to) || sameContent(from, to)) return present;
  return merge(present, from, to, blobs);
}

async function merge(present: State, from: State, to: State, blobs: Blobs): Promise<State | undefined> {
  if (present?.kind === 'file' && from?.kind === 'file' && to?.kind === 'file') {
    const [ours, base, theirs] = [blobs.get(present.hash), blobs.get(from.hash), blobs.get(to.hash)];
    // Latin-1 gives each byte a character, so this merge is exact whatever the real encoding.
    if (![base, ours, theirs].some(looksBinary)) {
      const merged = mergeChanges(base.toString('latin1'), ours.toString('latin1'), theirs.toString('latin1'));
      return merged === undefined ? undefined : { ...present, hash: blobs.put(Buffer.from(merged, 'latin1')) };
    }
  }
  const [ours, base, theirs] = [await textOf(present, blobs), await textOf(from, blobs), await textOf(to, blobs)];
  const merged = base === null || ours === null || theirs === null ? undefined : mergeChanges(base, ours, theirs);
  if (merged === undefined) return undefined;
  if (present?.kind !== 'file') return blobs.unsaved(merged);
  const bytes = blobs.get(present.hash);
  return { ...present, hash: blobs.put(splice('', bytes, await encodingOf('', bytes), merged)) };
}
