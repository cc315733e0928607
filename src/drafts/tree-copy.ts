import * as fs from 'node:fs';
import { sep } from 'node:path';
import { promisify } from 'node:util';
import { Pacer } from '../store/pacer.js';
import { hasCode } from '../workspace/files/file-errors.js';
import { isTemporary } from '../workspace/files/leftovers.js';
import { nearestExisting } from '../workspace/files/real-path.js';
import { isPlaceholder } from '../workspace/sandbox/placeholders.js';
import { type DraftLimits, sizeInWords } from './storage.js';

/** Enough to keep Node's four threads busy, and so few that other work on them hardly waits. */
const FOLDERS_AT_ONCE = 8;
/** A file that may exist is first truncated, and ext4 then writes it out as it is closed. */
export const CLONE_TO_NEW = fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL;
const copyFile = promisify(fs.copyFile);

interface Folder {
  from: string;
  to: string;
  mode: number;
  files: { name: string; mtime: number }[];
  links: { name: string; target: string }[];
}

/** Copies folders, by cloning where the file system can. All are listed first, so a refusal comes before any copying. */
export class TreeCopy {
  /** What could not be read. */
  readonly unreadable: string[] = [];
  readonly #folders: Folder[] = [];
  readonly #pacer = new Pacer();
  /** By the entries at the top of each tree, to name the largest in a refusal. */
  readonly #shares = new Map<string, { entries: number; bytes: number }>();
  readonly #total = { entries: 0, bytes: 0 };

  constructor(
    private readonly limits: DraftLimits,
    private readonly signal: AbortSignal,
    /** Gives the target for the copy of a link. */
    private readonly relink: (link: string, target: string) => string,
  ) {}

  async add(from: string, to: string, wants: (path: string, name: string) => boolean): Promise<void> {
    const pending = [{ from, to, mode: fs.statSync(from).mode, share: '' }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const folder: Folder = { from: next.from, to: next.to, mode: next.mode, files: [], links: [] };
      this.#folders.push(folder);
      for (const name of this.#read(folder.from, (path) => fs.readdirSync(path)) ?? []) {
        const path = folder.from + sep + name;
        if (isTemporary(name) || !wants(path, name)) continue;
        const stats = this.#read(path, (path) => fs.lstatSync(path));
        if (!stats || isPlaceholder(path, stats)) continue;
        const share = next.share || path;
        this.#count(share, stats.size);
        if (stats.isFile()) folder.files.push({ name, mtime: stats.mtimeMs });
        else if (stats.isDirectory()) pending.push({ from: path, to: folder.to + sep + name, mode: stats.mode, share });
        else if (stats.isSymbolicLink()) {
          const target = this.#read(path, (path) => fs.readlinkSync(path));
          if (target !== undefined) folder.links.push({ name, target: this.relink(path, target) });
        }
        if (this.#total.entries % 64 === 0) await this.#pause();
      }
    }
  }

  /** `place` is on the disk that takes the copy. */
  async run(place: string): Promise<void> {
    const { bavail, bsize } = fs.statfsSync(nearestExisting(place));
    const needed = this.#total.bytes + (this.#total.entries * bsize) / 2 + this.limits.spareBytes;
    if (needed > bavail * bsize) {
      throw new Error(
        `The disk is too full for a draft: it needs ${sizeInWords(needed)}, and ${sizeInWords(bavail * bsize)} is free. Discard other drafts, or set DECKHAND_HOME to a folder on another disk.`,
      );
    }
    const queue = this.#folders.values();
    const failures: unknown[] = [];
    const work = async (): Promise<void> => {
      for (const folder of queue) if (failures.length === 0) await this.#copy(folder);
    };
    // All must have stopped before the caller clears up.
    await Promise.all(Array.from({ length: FOLDERS_AT_ONCE }, () => work().catch((error) => failures.push(error))));
    if (failures.length > 0) throw failures[0];
  }

  async #copy({ from, to, mode, files, links }: Folder): Promise<void> {
    fs.mkdirSync(to, { recursive: true, mode: (mode & 0o777) | 0o700 });
    for (const { name, target } of links) makeLink(target, to + sep + name, from + sep + name);
    await this.#pause();
    for (const { name, mtime } of files) {
      this.signal.throwIfAborted();
      try {
        await copyFile(from + sep + name, to + sep + name, CLONE_TO_NEW);
      } catch (error) {
        this.#passOver(from + sep + name, error);
        continue;
      }
      // Build tools go by these times.
      fs.utimesSync(to + sep + name, mtime / 1000, mtime / 1000);
    }
  }

  #count(share: string, bytes: number): void {
    const own = this.#shares.get(share) ?? { entries: 0, bytes: 0 };
    this.#shares.set(share, own);
    for (const sum of [own, this.#total]) {
      sum.entries++;
      sum.bytes += bytes;
    }
    if (this.#total.entries > this.limits.entries) this.#refuse('entries', `${this.limits.entries} files`);
    if (this.#total.bytes > this.limits.bytes) this.#refuse('bytes', sizeInWords(this.limits.bytes));
  }

  #refuse(measure: 'entries' | 'bytes', limit: string): never {
    const [largest] = [...this.#shares].reduce((a, b) => (b[1][measure] > a[1][measure] ? b : a));
    throw new Error(
      `The project is too large for a draft: it holds over ${limit}, the most in ${largest}. Open a smaller folder, or work without a draft.`,
    );
  }

  #read<Result>(path: string, read: (path: string) => Result): Result | undefined {
    try {
      return read(path);
    } catch (error) {
      this.#passOver(path, error);
      return undefined;
    }
  }

  /** The user goes on working, so a file may be gone. A name that is not valid Unicode only seems to be. */
  #passOver(path: string, error: unknown): void {
    const isGone = hasCode(error, 'ENOENT', 'ENOTDIR');
    if (!isGone && !hasCode(error, 'EACCES', 'EPERM', 'EBUSY')) throw error;
    if (!isGone || path.includes('\ufffd')) this.unreadable.push(path);
  }

  async #pause(): Promise<void> {
    if (this.#pacer.due) await this.#pacer.pause();
    this.signal.throwIfAborted();
  }
}

/** Windows lets anyone make a junction, which is what npm and pnpm use there. Other systems ignore the type. */
function makeLink(target: string, path: string, original: string): void {
  const isFolder = process.platform === 'win32' && fs.statSync(original, { throwIfNoEntry: false })?.isDirectory();
  fs.symlinkSync(target, path, isFolder ? 'junction' : 'file');
}
