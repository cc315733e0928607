// While a command runs, the user and other chats may write too. What is known of that is taken out of its changes.
import { dirname, join } from 'node:path';
import { entryAt } from '../../workspace/files/real-path.js';
import { Blobs } from './blobs.js';
import { LEDGER_FILE, type TimedLine } from './ledger.js';
import { LineLog } from './line-log.js';
import { byPath, type Move, type State, same } from './state.js';
import { chatsFolder, foldersIn } from './storage.js';

/** A file's time may lag behind the clock. */
const CLOCK_SLACK_MS = 2500;

/** A side is undefined where it is not known. */
export interface OtherWrite {
  path: string;
  time: number;
  before?: State;
  after?: State;
  /** Holds the contents of both sides. */
  blobs: Blobs;
}

/** What other chats, of any process, have recorded since `time`. */
export function otherChatsWrites(home: string, ownFolder: string, time: number): OtherWrite[] {
  return foldersIn(chatsFolder(home)).flatMap((folder) => {
    const path = join(folder, LEDGER_FILE);
    if (folder === ownFolder || (entryAt(path)?.mtimeMs ?? 0) < time - CLOCK_SLACK_MS) return [];
    const blobs = new Blobs(join(folder, 'blobs'));
    const lines = new LineLog<TimedLine>(path).read().filter((line) => line.time >= time);
    return lines.flatMap((line, index): OtherWrite[] => {
      if (line.type === 'writing' && index === lines.length - 1) {
        return line.steps.map(({ path, before }) => ({ path, time: line.time, before, blobs }));
      }
      if (!('path' in line) || line.after?.kind === 'unsaved' || same(line.before, line.after)) return [];
      // Another command's snapshot may be older than ours.
      const before = line.type === 'change' && line.by === 'command' ? undefined : line.before;
      return [{ path: line.path, time: line.time, before, after: line.after, blobs }];
    });
  });
}

/** The parts of `moves` that came before the first of the others' writes to each path, and after the last. */
export function withoutOthers(moves: Move[], others: OtherWrite[], blobs: Blobs): Move[] {
  const writes = byPath(others.toSorted((a, b) => a.time - b.time));
  const adopt = (write: OtherWrite | undefined, side: 'before' | 'after'): State | undefined => {
    const state = write?.[side];
    if (write && state?.kind === 'file') blobs.put(write.blobs.get(state.hash));
    return state?.kind === 'unsaved' ? undefined : state;
  };
  return moves.flatMap((move) => {
    const own = writes.get(move.path) ?? [];
    if (own.length === 0) return [move];
    const alreadySeen = own.some(({ after }) => after !== undefined && same(after, move.before));
    const first = alreadySeen ? undefined : adopt(own[0], 'before');
    const last = adopt(own.at(-1), 'after');
    return [
      ...(first === undefined ? [] : [{ ...move, after: first }]),
      ...(last === undefined ? [] : [{ ...move, before: last }]),
    ].filter(({ before, after }) => !same(before, after));
  });
}

/** Whether `path` lies below one of `folders`. */
export function isBelowAny(folders: ReadonlySet<string>, path: string): boolean {
  const above = dirname(path);
  return above !== path && (folders.has(above) || isBelowAny(folders, above));
}
