import type { CopyPaths, Root } from './copy-paths.js';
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
  /** Set if the folders are a private copy of the project. */
  readonly draft?: DraftPlace;
}

export interface DraftPlace {
  paths: CopyPaths;
  /** The user's own files, to read from before the copy stands. */
  project: Workspace;
  /** Resolves once the copy is whole. */
  ready(): Promise<void>;
  /** Comes before a command, with the side whose paths lead to the copy for it. */
  pointAt(side: keyof Root): Promise<void>;
}

/** The workspace as the user has it. */
export function projectOf(workspace: Workspace): Workspace {
  return workspace.draft?.project ?? workspace;
}

/** Whatever is stored, or goes to the model or the user, names files by the project's own paths. */
export function shownIn<Data>({ draft }: Workspace, data: Data): Data {
  return draft ? draft.paths.shown(data) : data;
}
