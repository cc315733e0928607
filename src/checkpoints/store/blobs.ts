import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { entryAt } from '../../workspace/files/real-path.js';
import { LIMITS } from './limits.js';
import { contentHash, type Move, type State } from './state.js';

export function hashOf(bytes: Buffer | string): string {
  return createHash('sha256').update(bytes).digest('hex');
}

const EMPTY = hashOf('');

export function isEmpty(state: State): boolean {
  return contentHash(state) === EMPTY;
}

/** It puts content at its path, which taking it back would remove. */
export function bringsContent({ before, after }: Omit<Move, 'path'>): boolean {
  return ![undefined, EMPTY, contentHash(before)].includes(contentHash(after));
}

export function removesContent({ before, after }: Omit<Move, 'path'>): boolean {
  return bringsContent({ before: after, after: before });
}

/** A file's hash, or its size and time if it is too large for that. Empty for all else. */
export function fingerprintAt(path: string): string {
  try {
    const stats = entryAt(path);
    if (!stats?.isFile()) return '';
    return stats.size > LIMITS.fileBytes ? `${stats.size} ${stats.mtimeMs}` : hashOf(fs.readFileSync(path));
  } catch {
    return '';
  }
}

/** What the disk holds at a path. Throws for what cannot be kept. `keep` gets a file's bytes and gives their hash. */
export function stateAt(path: string, keep: (bytes: Buffer) => string = hashOf, maxBytes = LIMITS.fileBytes): State {
  const stats = entryAt(path);
  if (!stats) return null;
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: 'folder', mode };
  if (stats.isSymbolicLink()) return { kind: 'link', target: fs.readlinkSync(path) };
  if (!stats.isFile() || stats.size > maxBytes) throw new Error(`${path} is too large, or not a regular file`);
  return { kind: 'file', hash: keep(fs.readFileSync(path)), mode, inode: stats.ino };
}

/** The contents that one chat's checkpoints need, each in a file named by its hash. */
export class Blobs {
  #bytes: number | undefined;

  constructor(
    readonly folder: string,
    /** With `flush`, a content outlasts a power cut. */
    private readonly options: { fileBytes?: number; flush?: boolean } = {},
  ) {}

  get bytes(): number {
    this.#bytes ??= this.#names().reduce((sum, name) => sum + fs.statSync(join(this.folder, name)).size, 0);
    return this.#bytes;
  }

  pathOf(hash: string): string {
    return join(this.folder, hash);
  }

  put(bytes: Buffer): string {
    const hash = hashOf(bytes);
    const path = this.pathOf(hash);
    // The size shows up a copy that a crash cut short.
    if (entryAt(path)?.size === bytes.length) return hash;
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(path, bytes, { mode: 0o600, flush: this.options.flush });
    if (this.#bytes !== undefined) this.#bytes += bytes.length;
    return hash;
  }

  get(hash: string): Buffer {
    const bytes = fs.readFileSync(this.pathOf(hash));
    if (hashOf(bytes) !== hash) throw new Error('A checkpoint is damaged.');
    return bytes;
  }

  capture(path: string): State {
    return stateAt(path, (bytes) => this.put(bytes), this.options.fileBytes);
  }

  /** As `capture`, but nothing is kept. */
  stateAt(path: string): State {
    return stateAt(path, hashOf, this.options.fileBytes);
  }

  unsaved(text: string, onDisk: State = null): State {
    return { kind: 'unsaved', hash: this.put(Buffer.from(text)), savedHash: contentHash(onDisk) };
  }

  keepOnly(states: State[]): void {
    const wanted = new Set(states.map(contentHash));
    for (const name of this.#names()) if (!wanted.has(name)) fs.rmSync(join(this.folder, name));
    this.#bytes = undefined;
  }

  #names(): string[] {
    return fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
  }
}
