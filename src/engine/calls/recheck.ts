import type { Effect, WriteEffect } from '../../protocol/effects.js';
import { mergeChanges } from '../../workspace/files/merge.js';
import { displayPath } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';

/** The writes among `effects`, moved onto the files as they are now. Throws where that would undo someone's work. */
export async function recheck(effects: readonly Effect[], workspace: Workspace): Promise<WriteEffect[]> {
  const writes: WriteEffect[] = [];
  for (const effect of effects) {
    if (effect.kind === 'write') writes.push(await rebase(effect, workspace));
  }
  return writes;
}

async function rebase(write: WriteEffect, { files, folders }: Workspace): Promise<WriteEffect> {
  const { path, before } = write;
  // A link made in the meantime would lead the write to a place that nobody approved.
  if ((await files.realPath(path)) === path) {
    const now = await files.read(path);
    if (now === before) return write;
    const after = now === null || before === null ? undefined : mergeChanges(before, now, write.after);
    if (after !== undefined) return { ...write, before: now, after };
  }
  throw new Error(`Not written: ${displayPath(folders, path)} is no longer as this edit expects. Read it again.`);
}
