// Paths are real and absolute. A turn is known by the journal id of the user's message that began it.
import type { FileDiff } from './details.js';

/** Why undo does not take a change back. Each follows a path, in brackets. */
export const UNCOVERED = {
  noCopy: 'too large for a checkpoint, or not copied',
  generated: 'dependencies or build output',
  outside: 'outside the workspace',
  repository: 'undo does not change a repository',
  lostRepository: 'a repository that was deleted or moved',
  unwatched: 'what commands changed there was not recorded',
  movedIn: 'its command moved content from where undo cannot follow, so this may be the only copy',
  fromStash: 'its command took work out of a stash, so this may be the only copy',
};

export type UncoveredReason = keyof typeof UNCOVERED;

export interface UncoveredPath {
  path: string;
  /** In words. */
  reason: string;
  /** A file that holds what the path held before, where Deckhand has that. */
  earlierCopy?: string;
}

export interface UndoOptions {
  /** Takes back uncertain changes too. Straight after an undo without it, it finishes that same turn. */
  all?: boolean | undefined;
}

export interface UndoResult {
  restored: string[];
  /** Left alone, because taking them back would harm later work or because they could not be written. */
  conflicts: string[];
  /** Left until the user chooses, because they may not be the agent's work, or not all of it. */
  uncertain: string[];
  /** Changes that no undo takes back, and conflicts that could not be written, each with the cause. */
  uncovered: UncoveredPath[];
  /** For each conflict that a command overwrote or deleted, a file that holds what was there before. */
  earlierCopies?: Record<string, string>;
}

/** One turn, all turns from one on, or all that the chat did to one file. */
export type UndoScope = number | { fromTurn: number } | { path: string };

export interface ChangeDiff extends FileDiff {
  deleted: boolean;
  /** What lines cannot show, in words: a binary file, a link, a folder, a new mode. */
  remark?: string;
}

export interface UndoPreview {
  files: ChangeDiff[];
  conflicts: string[];
  /** What `all` would do to the files that are otherwise left. */
  uncertain: ChangeDiff[];
}

/** A file before the chat first changed it, and now. */
export interface ChatChange {
  diff: ChangeDiff;
  /** Null where there is no file, or it is not text. */
  before: string | null;
  after: string | null;
}

export interface ChangedFile {
  path: string;
  label: string;
  change: 'created' | 'changed' | 'deleted';
  /** It changed while a command or an outside tool ran, which may not have been the cause. */
  duringCommand: boolean;
}

/** What a turn changed. A later entry for the same turn replaces it. */
export interface TurnChangesEntry {
  type: 'checkpoint';
  turn: number;
  files: ChangedFile[];
  /** Files left out of the list. Undo covers them all the same. */
  omittedFiles: number;
  /** Paths that changed and that undo cannot bring back. */
  uncovered: string[];
  /** The same paths, each with its reason. Version 0.1.0 did not store these. */
  gaps?: (UncoveredPath & { label: string })[];
}

export type TurnState = 'standing' | 'partly_undone' | 'undone';

/** Version 0.1.0 stored only what was restored, and the conflicts. */
export interface UndoEntry
  extends Pick<UndoResult, 'restored' | 'conflicts'>,
    Partial<Omit<UndoResult, 'restored' | 'conflicts'>> {
  type: 'undo';
  direction: 'undo' | 'redo';
  /** The restored paths that changed in an editor's buffer, and not on disk. */
  unsaved?: string[];
  /** Nobody asked for this redo: an undo was thrown away with its buffer. */
  discarded?: true;
  /** Each turn that it touched, as it is afterwards. */
  turns: { turn: number; state: TurnState }[];
}

/** The entries that checkpoints add to the journal. */
export type CheckpointEntry = TurnChangesEntry | UndoEntry;
