// Finds secrets files, ignored ones too, with a bounded amount of work for each tool call. A folder is listed again
// only when its time of change has moved, and in a large workspace the far folders are looked at between calls.
import { type Dirent, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import type { Effect } from '../../protocol/effects.js';
import { entriesOf } from '../../workspace/files/real-path.js';
import { isInside } from '../../workspace/paths.js';
import { isSecretsFile } from '../../workspace/secret-files.js';
import { realOrSame } from '../path-rules.js';

interface Folder {
  stamp: string | undefined;
  listedAt: number;
  secretsFiles: string[];
}

const MAX_FOLDERS = 20_000;
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_NAMED_PATHS = 16;
const CHECKS_PER_CALL = 32;
const NEW_ENTRIES_PER_CALL = 5000;
const BACKGROUND = { checks: 200, entries: 1000, pauseMs: 25 };
/** A second change within one tick of the file system's clock would leave the same time. */
const CLOCK_TICK_MS = 20;
/** FAT, HFS+ and some network drives keep whole seconds only. */
const COARSE_CLOCK_TICK_MS = 2000;
const SKIPPED = /^(node_modules|\.git|\.venv|venv|site-packages|__pycache__|\.cache)$/;
/** Files at the top of a workspace that can be read unasked, as by `git remote -v`. The key is the first step there. */
const MAY_HOLD_TOKENS = new Map([
  ['.git', '.git/config'],
  ['.mcp.json', '.mcp.json'],
  ['.vscode', '.vscode/mcp.json'],
]);
const KEYS_AT_HOME = /^\.(aws|ssh|docker|kube)$/;

export class SecretFinder {
  readonly #folders = new Map<string, Folder>();
  readonly #withSecrets = new Set<string>();
  readonly #stamps = new Map<string, string | undefined>();
  readonly #changed = new Set<string>();
  readonly #unlisted = new Set<string>();
  readonly #home = realOrSame(homedir());
  /** The folders still to check in this round. */
  #round: string[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly roots: readonly string[]) {}

  /** The real paths of the secrets files that are new or changed since the last call, or that `effects` use. */
  changedFiles(effects: readonly Effect[]): string[] {
    const near = new Set([...this.roots, ...[...this.#withSecrets].slice(0, CHECKS_PER_CALL)]);
    for (const path of effects.flatMap(pathsOf)) {
      if (isSecretsFile(path)) {
        // Read even if unchanged on disk, as the editor may hold newer text.
        this.#stamps.delete(path);
        this.#checkFile(path);
      }
      if (this.#folders.has(path)) near.add(path);
      for (const folder of this.#foldersAbove(path)) near.add(folder);
    }
    // Each edit changes its own folder, and shows the model none of it. So a run of edits lists that once a tick.
    const since =
      effects.length > 0 && effects.every(({ kind }) => kind === 'write') ? Date.now() - CLOCK_TICK_MS : Infinity;
    for (const folder of near) if ((this.#folders.get(folder)?.listedAt ?? 0) < since) this.#check(folder);
    if (this.#round.length === 0) this.#round = [...this.#folders.keys()].filter((path) => !near.has(path)).reverse();
    this.#work(CHECKS_PER_CALL, this.#timer ? BACKGROUND.entries : NEW_ENTRIES_PER_CALL);
    const changed = [...this.#changed];
    this.#changed.clear();
    return changed;
  }

  /** The folders between `path` and its root. None if it is outside the workspace. */
  #foldersAbove(path: string): string[] {
    const above: string[] = [];
    for (let below = path; !this.roots.includes(below); ) {
      const folder = dirname(below);
      if (folder === below) return [];
      above.push(folder);
      below = folder;
    }
    return above;
  }

  #work(checks: number, entries: number): void {
    for (const folder of this.#round.splice(-checks)) this.#check(folder);
    let left = entries;
    for (const folder of this.#unlisted) {
      if (left <= 0) break;
      left -= 1 + this.#check(folder);
    }
    if (this.#timer || this.#round.length + this.#unlisted.size === 0) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#work(BACKGROUND.checks, BACKGROUND.entries);
    }, BACKGROUND.pauseMs).unref();
  }

  /** Returns how many entries it had to list. */
  #check(path: string): number {
    this.#unlisted.delete(path);
    const stats = statsOf(path);
    if (!stats?.isDirectory()) {
      this.#folders.delete(path);
      this.#withSecrets.delete(path);
      return 0;
    }
    const stamp = stampOf(stats);
    const known = this.#folders.get(path);
    const entries = stamp !== undefined && known?.stamp === stamp ? undefined : entriesOf(path);
    const secretsFiles = entries ? this.#takeIn(path, entries) : (known?.secretsFiles ?? []);
    this.#folders.set(path, { stamp, listedAt: entries ? Date.now() : 0, secretsFiles });
    if (secretsFiles.length > 0) this.#withSecrets.add(path);
    else this.#withSecrets.delete(path);
    for (const file of secretsFiles) this.#checkFile(file);
    return entries?.length ?? 0;
  }

  /** Queues a folder's subfolders, and returns its secrets files. */
  #takeIn(folder: string, entries: Dirent[]): string[] {
    const isRoot = this.roots.includes(folder);
    // The home folder is no project, and macOS asks the user about each look into its Documents or Desktop.
    const isWide = isInside(folder, this.#home);
    const prefix = join(folder, sep);
    const secretsFiles: string[] = [];
    for (const entry of entries) {
      const path = prefix + entry.name;
      const withTokens = isRoot && MAY_HOLD_TOKENS.get(entry.name.toLowerCase());
      if (withTokens) secretsFiles.push(join(folder, withTokens));
      if (!entry.isDirectory()) {
        if (isSecretsFile(path)) secretsFiles.push(path);
      } else if (isWide ? KEYS_AT_HOME.test(entry.name) : !SKIPPED.test(entry.name)) this.#discover(path);
    }
    return secretsFiles;
  }

  #discover(path: string): void {
    if (!this.#folders.has(path) && this.#folders.size + this.#unlisted.size < MAX_FOLDERS) this.#unlisted.add(path);
  }

  #checkFile(path: string): void {
    const stats = statsOf(path);
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return;
    const stamp = stampOf(stats);
    if (stamp === undefined || this.#stamps.get(path) !== stamp) this.#changed.add(realOrSame(path));
    this.#stamps.set(path, stamp);
  }
}

/** The paths that an effect uses. Of a command, a guess will do. */
function pathsOf(effect: Effect): string[] {
  if (effect.kind === 'read' || effect.kind === 'write') return [effect.path];
  if (effect.kind !== 'command') return [];
  const words = effect.command.split(/[\s'"=<>;&|()]+/).filter((word) => /[/\\]/.test(word) || isSecretsFile(word));
  const paths = words.slice(0, MAX_NAMED_PATHS).map((word) => word.replace(/^(~|\$HOME)(?=\/)/, homedir()));
  return [effect.directory, ...paths.map((path) => resolve(effect.directory, path))];
}

/** Undefined while the change is too fresh to tell from the next. */
function stampOf({ ctimeMs, size, ino }: Stats): string | undefined {
  const tick = ctimeMs % 1000 === 0 ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS;
  return Math.abs(Date.now() - ctimeMs) < tick ? undefined : `${ino} ${size} ${ctimeMs}`;
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
