import type { FileChange } from '../../protocol/effects.js';
import { displayPath } from '../../workspace/paths.js';
import type { PrepareContext, PreparedEdit } from '../tool.js';
import { checkNotebook } from './notebook.js';

/** The call that gives one file a new text. */
export function prepareEdit(change: FileChange, { workspace }: PrepareContext, note = ''): PreparedEdit {
  checkNotebook(change);
  return { subject: displayPath(workspace.folders, change.path), changes: [change], note: () => note };
}
