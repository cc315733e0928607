import { type Entry, isForModel } from '../protocol/entries.js';
import { parseJsonLines } from './json-lines.js';

export const JOURNAL_VERSION = 2;

/**
 * The first line. Another is added where a journal goes on in a newer format, so that an older Deckhand refuses it.
 */
export interface JournalHeader {
  type: 'header';
  version: number;
  sessionId: string;
  folders: readonly string[];
  /** The chat works in a draft, for good. */
  draft?: true;
  time: number;
}

/** `parent` is the record that this one follows in its conversation, so two children of one parent are a branch. */
export interface Link {
  id: number;
  parent: number | null;
}

export type JournalRecord = Entry & Link & { time: number };

interface ParsedJournal {
  /** The format in which it was last written: 0 if it has no header. */
  version: number;
  isDraft: boolean;
  /** In file order. */
  records: JournalRecord[];
}

export function parseJournal(bytes: Buffer, path: string): ParsedJournal {
  const lines = parseJsonLines<JournalHeader | JournalRecord>(bytes);
  const headers = lines.filter((line) => line.type === 'header');
  const version = Math.max(0, ...headers.map((header) => header.version));
  if (version > JOURNAL_VERSION) throw new Error(`${path} was written by a newer Deckhand. Update to open it.`);
  return {
    version,
    isDraft: headers.some(({ draft }) => draft),
    records: lines.filter((line) => line.type !== 'header'),
  };
}

/** The conversation that ends in the newest record. */
export function currentBranch<Linked extends Link>(records: readonly Linked[]): Linked[] {
  const branch: Linked[] = [];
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

/** A branch in the present format. In format 1, a compaction gave only how many of the newest entries it `kept`. */
export function migrate(branch: readonly JournalRecord[]): JournalRecord[] {
  const shownIds = new Map<string | undefined, number[]>();
  return branch.map((record) => {
    const shown = shownIds.get(record.parentCallId) ?? [];
    shownIds.set(record.parentCallId, shown);
    if (isForModel(record)) shown.push(record.id);
    if (record.type !== 'compaction' || !('kept' in record)) return record;
    const { kept, ...compaction } = record;
    shown.splice(0, shown.length - Number(kept));
    return { ...compaction, keptIds: [...shown] };
  });
}
