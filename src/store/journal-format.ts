import type { Entry } from '../protocol/entries.js';
import { parseJsonLines } from './json-lines.js';

export const JOURNAL_VERSION = 1;

export interface JournalHeader {
  type: 'header';
  version: number;
  sessionId: string;
  folders: readonly string[];
  time: number;
}

/** `parent` is the record that this one follows in its conversation, so two children of one parent are a branch. */
export type JournalRecord = Entry & { id: number; parent: number | null; time: number };

/** The records of a journal's bytes, in file order. */
export function parseJournal(bytes: Buffer, path: string): JournalRecord[] {
  const lines = parseJsonLines<JournalHeader | JournalRecord>(bytes);
  if (lines.some((line) => line.type === 'header' && line.version > JOURNAL_VERSION)) {
    throw new Error(`${path} was written by a newer Deckhand. Update to open it.`);
  }
  return lines.filter((line) => line.type !== 'header');
}

/** The conversation that ends in the newest record. */
export function currentBranch(records: readonly JournalRecord[]): JournalRecord[] {
  const branch: JournalRecord[] = [];
  let wanted: number | null = Number.POSITIVE_INFINITY;
  // Ids only grow, so a damaged record costs itself and not all that came before it.
  for (const record of records.toReversed()) {
    if (wanted === null) break;
    if (record.id > wanted) continue;
    branch.push(record);
    wanted = record.parent;
  }
  return branch.reverse();
}
