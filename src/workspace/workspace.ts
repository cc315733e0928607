import type { Files } from './files/files.js';
import type { Search } from './search/search.js';
import type { Shell } from './shell/shell.js';

/** The place where a session works. Its methods throw errors whose message names the cause, for the model to read. */
export interface Workspace {
  /** Real paths. Relative paths start at the first. Empty when the editor has no folder open. */
  readonly folders: readonly string[];
  readonly files: Files;
  readonly search: Search;
  readonly shell: Shell;
}
