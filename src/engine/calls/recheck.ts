import { mergeChanges } from '../../changes/merge.js';
import type { Effect, WriteEffect } from '../../protocol/effects.js';
import { ChangedMeanwhile } from '../../workspace/files/file-errors.js';
import { displayPath } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';

const MAX_ATTEMPTS = 20;

/** The writes among `effects`, moved onto the files as they are now. Throws where that would undo someone's work. */
export async function recheck(effects: readonly Effect[], workspace: Workspace): Promise<WriteEffect[]> {
  const writes: WriteEffect[] = [];
  for (const effect of effects) {
    if (effect.kind === 'write') writes.push(await rebase(effect, workspace));
  }
  return writes;
}

/** Runs a call on its writes, and again on merged ones each time that someone else's save gets in first. */
export async function outlastingSaves<Result>(
  writes: WriteEffect[],
  workspace: Workspace,
  run: (writes: WriteEffect[]) => Promise<Result>,
): Promise<Result> {
  for (let attempt = 1, current = writes; ; attempt++) {
    try {
      return await run(current);
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile) || attempt === MAX_ATTEMPTS) throw error;
      current = await recheck(writes, workspace);
    }
  }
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
