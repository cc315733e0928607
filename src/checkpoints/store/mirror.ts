import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join, sep } from 'node:path';
import { Pacer } from '../../store/pacer.js';
import { tryLock } from '../../workspace/files/lock.js';
import { LineLog } from './line-log.js';
import { mirrorPrefix, mirrorsFolder, noteSize } from './storage.js';
import { childOf, type Difference, type PathStats, type TreeNode, type WalkOptions, walk } from './walk.js';

/** Names one snapshot, for the process that takes over after a crash. */
export interface MirrorMark {
  root: string;
  slot: number;
  snapshot: string;
}

/** One line of the index. A path is relative to the root, and without stats it is gone. */
interface Snapshot {
  id: string;
  paths: [string, PathStats | null][];
}

interface Lease {
  slot: number;
  folder: string;
  /** The open file of bytes, and its length. */
  pack: number;
  size: number;
  unlock(): void;
}

const SLACK_BYTES = 64 * 1024 * 1024;
const READ_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/**
 * A copy of a workspace folder, from which the old content of whatever a command changes can be taken: one file of
 * bytes and an index, both of which only grow. Chats share it, one command at a time.
 */
export class Mirror {
  #tree: TreeNode | undefined;
  #index: LineLog<Snapshot> | undefined;
  #snapshot = '';
  #liveBytes = 0;
  /** Files that there was no time to copy. */
  #waiting = new Set<TreeNode>();
  #lease: Lease | undefined;

  constructor(
    readonly root: string,
    private readonly options: Omit<WalkOptions, 'signal'>,
  ) {}

  get mark(): MirrorMark {
    return { root: this.root, slot: this.#held.slot, snapshot: this.#snapshot };
  }

  /** Takes a mirror that no other command is using. */
  open(): void {
    let slot = 0;
    while (!this.#take(slot)) slot++;
    const mostlyOld = this.#held.size + indexSize(this.#held.folder) > 2 * this.#liveBytes + SLACK_BYTES;
    if (mostlyOld) this.#startAfresh();
  }

  /** Goes back to a snapshot. False if it is gone, or its mirror is in use. */
  reopen({ slot, snapshot }: MirrorMark): boolean {
    if (!this.#take(slot)) return false;
    if (this.#snapshot === snapshot) return true;
    this.#load(snapshot);
    // What follows from an earlier snapshot does not belong at the end of the index.
    this.#index = undefined;
    return this.#snapshot === snapshot;
  }

  close(): void {
    const lease = this.#lease;
    this.#lease = undefined;
    if (!lease) return;
    try {
      fs.closeSync(lease.pack);
      noteSize(lease.folder, lease.size + indexSize(lease.folder));
    } finally {
      lease.unlock();
    }
  }

  /** Takes a snapshot, and says which paths may differ from the last. With a signal, it keeps to the time limits. */
  async update(signal?: AbortSignal): Promise<Difference[]> {
    const tree = this.#tree ?? this.#load();
    // Until the index has it, a half updated tree must not be used again.
    this.#tree = undefined;
    const differences = await walk(tree, { ...this.options, signal });
    const previous = new Map(differences.map(({ node, was }) => [node, was]));
    for (const was of previous.values()) this.#liveBytes -= keptBytes(was);
    const waiting = signal ? [...this.#waiting].filter(({ seen }) => seen) : [];
    const touched = [...new Set([...previous.keys(), ...waiting])];
    await this.#copy(touched, previous, signal);
    if (touched.length > 0) {
      this.#snapshot = randomUUID();
      const paths = touched.map(({ path, seen }): Snapshot['paths'][number] => [
        path.slice(this.root.length),
        seen ?? null,
      ]);
      this.#index?.append([{ id: this.#snapshot, paths }]);
    }
    this.#tree = tree;
    return differences;
  }

  bytesOf({ offset, size }: PathStats): Buffer {
    const bytes = Buffer.allocUnsafe(size);
    if (offset === undefined || fs.readSync(this.#held.pack, bytes, 0, size, offset) !== size) {
      throw new Error('The file is not in the snapshot.');
    }
    return bytes;
  }

  get #held(): Lease {
    if (!this.#lease) throw new Error('The mirror is not open.');
    return this.#lease;
  }

  #take(slot: number): boolean {
    const folder = mirrorPrefix(this.options.home, this.root) + slot;
    fs.mkdirSync(mirrorsFolder(this.options.home), { recursive: true, mode: 0o700 });
    const unlock = tryLock(`${folder}.lock`);
    if (!unlock) return false;
    try {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      const pack = fs.openSync(packPath(folder), 'a+', 0o600);
      this.#lease = { slot, folder, pack, size: fs.fstatSync(pack).size, unlock };
    } catch (error) {
      unlock();
      throw error;
    }
    if (!this.#tree || this.#index?.path !== indexPath(folder) || this.#index.stale) this.#load();
    return true;
  }

  #startAfresh(): TreeNode {
    fs.rmSync(indexPath(this.#held.folder), { force: true });
    fs.truncateSync(packPath(this.#held.folder));
    this.#held.size = 0;
    return this.#load();
  }

  #load(until?: string): TreeNode {
    const tree: TreeNode = { path: this.root };
    this.#index = new LineLog(indexPath(this.#held.folder));
    this.#snapshot = '';
    this.#liveBytes = 0;
    this.#waiting.clear();
    for (const { id, paths } of this.#index.read()) {
      for (const [path, seen] of paths) {
        // A power cut can keep the index and lose the bytes.
        if ((seen?.offset ?? 0) + keptBytes(seen) > this.#held.size) return this.#startAfresh();
        const node = path.split(sep).slice(1).reduce(childOf, tree);
        this.#liveBytes += keptBytes(seen) - keptBytes(node.seen);
        node.seen = seen ?? undefined;
        if (seen?.kind === 'file' && seen.offset === undefined) this.#waiting.add(node);
      }
      this.#snapshot = id;
      if (id === until) break;
    }
    dropGone(tree);
    this.#tree = tree;
    return tree;
  }

  async #copy(nodes: TreeNode[], previous: Map<TreeNode, PathStats | undefined>, signal?: AbortSignal): Promise<void> {
    const { fileBytes, mirrorBytes, largeFileBytes, largeFilesShare, copyMs } = this.options.limits;
    const deadline = signal ? Date.now() + copyMs : Number.POSITIVE_INFINITY;
    const pacer = new Pacer();
    // The smallest first: if not all fit, the most files do.
    for (const node of nodes.toSorted((a, b) => (a.seen?.size ?? 0) - (b.seen?.size ?? 0))) {
      const { seen } = node;
      this.#waiting.delete(node);
      if (seen?.kind !== 'file' || seen.offset !== undefined || seen.size > fileBytes) continue;
      if (this.#liveBytes + seen.size > mirrorBytes * (seen.size > largeFileBytes ? largeFilesShare : 1)) continue;
      if (pacer.due) await pacer.pause();
      signal?.throwIfAborted();
      if (Date.now() > deadline) this.#waiting.add(node);
      else this.#copyFile(node.path, seen, previous.get(node));
    }
  }

  #copyFile(path: string, seen: PathStats, was: PathStats | undefined): void {
    const bytes = readWhole(path, seen.size);
    if (!bytes) return;
    if (was?.offset !== undefined && was.size === seen.size && this.bytesOf(was).equals(bytes)) {
      seen.offset = was.offset;
    } else {
      fs.writeFileSync(this.#held.pack, bytes);
      seen.offset = this.#held.size;
      this.#held.size += bytes.length;
    }
    this.#liveBytes += bytes.length;
  }
}

const indexPath = (folder: string): string => join(folder, 'index.jsonl');
const packPath = (folder: string): string => join(folder, 'bytes');
const indexSize = (folder: string): number => fs.statSync(indexPath(folder), { throwIfNoEntry: false })?.size ?? 0;
const keptBytes = (seen: PathStats | null | undefined): number => (seen?.offset === undefined ? 0 : seen.size);

function dropGone({ children }: TreeNode): void {
  for (const [name, child] of children ?? []) {
    if (child.seen) dropGone(child);
    else children?.delete(name);
  }
}

/** Undefined if it cannot be read, or is no longer the file that was listed. */
function readWhole(path: string, size: number): Buffer | undefined {
  let file: number | undefined;
  try {
    file = fs.openSync(path, READ_FLAGS);
    const bytes = Buffer.allocUnsafe(size + 1);
    return fs.readSync(file, bytes) === size ? bytes.subarray(0, size) : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}
