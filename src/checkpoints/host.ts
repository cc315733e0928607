import type { Entry } from '../protocol/entries.js';
import type { Journal } from '../store/journal.js';
import type { Workspace } from '../workspace/workspace.js';
import type { WriteMarker } from './write-marker.js';

/** What a session hands its checkpoints. */
export interface CheckpointHost {
  home: string;
  journal: Journal;
  workspace: Workspace;
  marker: WriteMarker;
  record(entry: Entry): void;
}
