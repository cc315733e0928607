import type { LedgerLine } from './store/ledger.js';
import { contentHash, modeOf, type State } from './store/state.js';

/** A path that has changed. Equal marks stand for equal contents, and null for no file. */
export interface PathChange {
  path: string;
  before: string | null;
  after: string | null;
}

export interface FileNews {
  changes: PathChange[];
  /** More may have changed. */
  incomplete: boolean;
}

/** What checkpoints have recorded since it was last taken, for receipts. */
export class CheckpointNews {
  #news: FileNews = { changes: [], incomplete: false };

  add(line: LedgerLine): void {
    const { changes } = this.#news;
    if (line.type === 'change')
      changes.push({ path: line.path, before: markOf(line.before), after: markOf(line.after) });
    if (line.type !== 'uncovered') return;
    if (line.reason === 'unwatched') this.noteGap();
    else if (line.reason === 'noCopy' || line.reason === 'outside' || line.reason === 'lostRepository')
      for (const path of line.paths) changes.push({ path, before: 'not kept', after: 'changed' });
  }

  noteGap(): void {
    this.#news.incomplete = true;
  }

  take(): FileNews {
    const news = this.#news;
    this.#news = { changes: [], incomplete: false };
    return news;
  }
}

function markOf(state: State): string | null {
  return state && `${state.kind} ${state.kind === 'link' ? state.target : contentHash(state)} ${modeOf(state)}`;
}
