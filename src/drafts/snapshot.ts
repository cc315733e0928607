// The copy as it was when it was made: the stamp of each file that is not ignored, and its content.
import * as fs from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hashOf } from '../checkpoints/store/blobs.js';
import { bytesAt } from '../checkpoints/store/repository.js';
import { isVersionControl } from '../checkpoints/store/skipped.js';
import { Pacer } from '../store/pacer.js';
import { type Root, toCopy } from '../workspace/copy-paths.js';
import { entryAt } from '../workspace/files/real-path.js';
import { ALWAYS_IGNORED, IgnoreRules, type OuterRules } from './ignore-rules.js';
import type { RepositoryFacts } from './private-git.js';
import { DRAFT_LIMITS } from './storage.js';
import { CLONE_TO_NEW } from './tree-copy.js';
import type { Version } from './versions.js';

/** Up to this size contents share one file, as making a file costs more than filling it. Larger ones are cloned. */
const PACKED_BYTES = 1024 * 1024;
/** The coarsest clock of a file system. */
export const CLOCK_SLACK_MS = 2000;

/** `content` is an offset in the pack, or a link's target. */
export type FileRecord = [
  name: string,
  inode: number,
  size: number,
  mtime: number,
  ctime: number,
  mode: number,
  content: number | string,
];

export interface FolderRecord {
  inode: number;
  ctime: number;
  files: FileRecord[];
  folders: string[];
  ignored: string[];
  rules?: OuterRules;
}

/** What is known before the copy is looked at. All paths are the project's. */
export interface Origin {
  /** When the copying began. */
  startedAt: number;
  unreadable: string[];
  /** The files that were taken from an editor's buffers. */
  unsaved: string[];
  /** The commit that each repository's folder was at. */
  heads: Record<string, string | undefined>;
}

interface Index extends Origin {
  /** By the disk's clock: whatever was copied is older, and whatever changes from now on is not. */
  takenAt: number;
  folders: Record<string, FolderRecord>;
}

export class Snapshot {
  /** The files that were written since the copy, and found to be as they were. */
  readonly restamped = new Set<string>();
  readonly #byName = new WeakMap<FolderRecord, Map<string, FileRecord>>();

  private constructor(
    private readonly place: string,
    readonly index: Index,
  ) {}

  /** It is written last and in one step, so it says that the copy is whole. */
  static indexIn(place: string): string {
    return join(place, 'base.json');
  }

  static load(place: string): Snapshot {
    const text = fs.readFileSync(Snapshot.indexIn(place), 'utf8');
    try {
      return new Snapshot(place, JSON.parse(text));
    } catch {
      throw damaged(place, 'its list of files');
    }
  }

  static async take(
    place: string,
    roots: Root[],
    repositories: Map<string, RepositoryFacts>,
    origin: Origin,
    signal: AbortSignal,
  ): Promise<Snapshot> {
    const tracked = withFoldersAbove([...repositories.values()].flatMap((facts) => facts.tracked));
    const outerOf = (folder: string): OuterRules | undefined =>
      repositories.get(folder)?.rules ??
      (roots.some(({ project }) => project === folder) ? { top: folder, patterns: ALWAYS_IGNORED } : undefined);
    const rules = new IgnoreRules(outerOf, (folder) => bytesAt(join(toCopy(roots, folder), '.gitignore')).toString());
    const folders: Index['folders'] = {};
    const [pack, pacer, pending] = [new PackWriter(place), new Pacer(), [...roots]];
    try {
      for (let next = pending.pop(); next; next = pending.pop()) {
        const { ino: inode, ctimeMs: ctime } = fs.lstatSync(next.copy);
        const record: FolderRecord = {
          inode,
          ctime,
          files: [],
          folders: [],
          ignored: [],
          rules: outerOf(next.project),
        };
        folders[next.project] = record;
        for (const entry of fs.readdirSync(next.copy, { withFileTypes: true })) {
          const { name } = entry;
          const [project, copy] = [next.project + sep + name, next.copy + sep + name];
          if (isVersionControl(name)) continue;
          const isIgnored =
            !tracked.has(project) &&
            (entry.isDirectory()
              ? rules.ignoresFolder(project, copy)
              : name !== '.gitignore' && rules.ignoresFile(project));
          if (isIgnored) record.ignored.push(name);
          else if (entry.isDirectory()) {
            record.folders.push(name);
            pending.push({ project, copy });
          } else {
            const stats = fs.lstatSync(copy);
            const { ino, size, mtimeMs, ctimeMs, mode } = stats;
            const content = entry.isSymbolicLink() ? fs.readlinkSync(copy) : pack.add(copy, size);
            if (size > PACKED_BYTES && size <= DRAFT_LIMITS.fileBytes)
              await fs.promises.copyFile(copy, clonePath(place, project), CLONE_TO_NEW);
            record.files.push([name, ino, size, mtimeMs, ctimeMs, mode & 0o777, content]);
          }
          if (pacer.due) await pacer.pause();
        }
        signal.throwIfAborted();
      }
      pack.write();
    } finally {
      pack.close();
    }
    return Snapshot.#store(place, { ...origin, folders });
  }

  /** The files in `changed` are stamped as newer than it. */
  static async #store(place: string, content: Omit<Index, 'takenAt'>, changed: string[] = []): Promise<Snapshot> {
    const temporary = `${Snapshot.indexIn(place)}.new`;
    const index = { ...content, takenAt: await nextTick(temporary) };
    for (const path of changed) {
      const { atimeMs, mtimeMs } = fs.lstatSync(path);
      fs.lutimesSync(path, atimeMs / 1000, mtimeMs / 1000);
    }
    await fs.promises.writeFile(temporary, JSON.stringify(index), { mode: 0o600 });
    fs.renameSync(temporary, Snapshot.indexIn(place));
    return new Snapshot(place, index);
  }

  /** Stores it for a fork, whose files all have new stamps. `changed` are those that had changed in the first copy. */
  async handOn(place: string, from: readonly Root[], to: readonly Root[], changed: string[]): Promise<void> {
    const [index, pacer] = [structuredClone(this.index), new Pacer()];
    for (const [folder, { files }] of Object.entries(index.folders)) {
      const [first, second] = [toCopy(from, folder) + sep, toCopy(to, folder) + sep];
      for (const file of files) {
        const stats = this.isAsCopied(file, entryAt(first + file[0])) && entryAt(second + file[0]);
        if (stats) file.splice(1, 4, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs);
      }
      if (pacer.due) await pacer.pause();
    }
    await Snapshot.#store(place, index, changed);
  }

  /**
   * The copy is not flushed, which would take many times as long. So a power cut soon after may empty a file, and
   * that must not pass for the agent's change. It shows in a new size under the old times, which no write leaves.
   */
  isAsCopied([name, inode, size, mtime, ctime]: FileRecord, stats: fs.Stats | undefined): boolean {
    if (stats?.ctimeMs !== ctime || stats.ino !== inode || stats.mtimeMs !== mtime) return false;
    if (stats.size !== size) throw damaged(this.place, `its copy of ${name}`);
    return true;
  }

  recordOf(path: string): FileRecord | undefined {
    const folder = this.index.folders[dirname(path)];
    if (!folder) return undefined;
    const files = this.#byName.get(folder) ?? new Map(folder.files.map((file) => [file[0], file]));
    this.#byName.set(folder, files);
    return files.get(basename(path));
  }

  wasIgnored(path: string): boolean {
    const folder = this.index.folders[dirname(path)];
    return folder ? folder.ignored.includes(basename(path)) : dirname(path) !== path && this.wasIgnored(dirname(path));
  }

  /** In memory only. A file that is still fresh could change again and keep its stamp. */
  restamp(path: string, { ino, size, mtimeMs, ctimeMs }: fs.Stats): void {
    if (Date.now() - ctimeMs <= CLOCK_SLACK_MS) return;
    this.recordOf(path)?.splice(1, 4, ino, size, mtimeMs, ctimeMs);
    this.restamped.add(path);
  }

  versionOf(path: string): Version {
    const record = this.recordOf(path);
    if (!record) return null;
    const [, , size, mtime, , mode, content] = record;
    if (typeof content === 'string') return { kind: 'link', target: content };
    if (size > DRAFT_LIMITS.fileBytes) return { kind: 'large', size, mtime };
    const isPacked = size <= PACKED_BYTES;
    const file = fs.openSync(isPacked ? packPath(this.place) : clonePath(this.place, path), 'r');
    try {
      const bytes = Buffer.allocUnsafe(size);
      if (fs.readSync(file, bytes, 0, size, isPacked ? content : 0) < size)
        throw damaged(this.place, `its record of ${path}`);
      return { kind: 'file', bytes, mode };
    } finally {
      fs.closeSync(file);
    }
  }
}

class PackWriter {
  readonly #file: number;
  readonly #batch = Buffer.allocUnsafe(2 * PACKED_BYTES);
  #written = 0;
  #held = 0;

  constructor(place: string) {
    this.#file = fs.openSync(packPath(place), 'wx', 0o600);
  }

  /** Gives the offset. */
  add(path: string, size: number): number {
    if (size > PACKED_BYTES) return -1;
    if (this.#held + size > this.#batch.length) this.write();
    const file = fs.openSync(path, 'r');
    try {
      fs.readSync(file, this.#batch, this.#held, size, 0);
    } finally {
      fs.closeSync(file);
    }
    this.#held += size;
    return this.#written + this.#held - size;
  }

  write(): void {
    fs.writeFileSync(this.#file, this.#batch.subarray(0, this.#held));
    [this.#written, this.#held] = [this.#written + this.#held, 0];
  }

  close(): void {
    fs.closeSync(this.#file);
  }
}

function damaged(place: string, what: string): Error {
  return new Error(
    `This draft is damaged, as by a power cut: ${what} is cut short. Rescue what you need from ${place}, then discard it.`,
  );
}

function packPath(place: string): string {
  return join(place, 'base.pack');
}

function clonePath(place: string, path: string): string {
  return join(place, `base-${hashOf(path)}`);
}

function withFoldersAbove(paths: string[]): Set<string> {
  const all = new Set<string>();
  for (let path of paths) for (; !all.has(path); path = dirname(path)) all.add(path);
  return all;
}

/** Waits for the disk's clock to move on, or a change within the same tick would leave a file's stamp as it is. */
async function nextTick(probe: string): Promise<number> {
  const touch = (): number => {
    fs.writeFileSync(probe, ' ', { mode: 0o600 });
    return fs.statSync(probe).mtimeMs;
  };
  for (const first = touch(); ; await sleep(1)) {
    const now = touch();
    if (now !== first) return now;
  }
}
