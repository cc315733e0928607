import { encodingOf } from '../workspace/files/encoding.js';
import type { Files } from '../workspace/files/files.js';
import type { Blobs } from './store/blobs.js';
import type { State } from './store/state.js';

/** The text of an editor's buffer, if it differs from the file. */
export async function unsavedText(files: Files, path: string): Promise<string | undefined> {
  const shown = await files.read(path).catch(() => null);
  return shown === null || shown === (await files.readSaved(path).catch(() => null)) ? undefined : shown;
}

/** Null for all but text. */
export async function textOf(state: State, blobs: Blobs): Promise<string | null> {
  if (!state || !('hash' in state)) return null;
  const bytes = blobs.get(state.hash);
  if (state.kind === 'unsaved') return bytes.toString();
  const encoding = await encodingOf('', bytes).catch(() => undefined);
  return encoding?.decode(bytes.subarray(encoding.bomLength)) ?? null;
}
