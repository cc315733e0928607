// Finds secrets files, ignored ones too, with a bounded amount of work for each tool call. A folder is listed again
// only when its time of change has moved, and in a large workspace the far folders are looked at between calls.
import { type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Effect } from '../protocol/effects.js';
import { entriesOf } from '../workspace/files/real-path.js';
import { isInside } from '../workspace/paths.js';
import { isSecretsFile } from '../workspace/secret-files.js';
import { realOrSame } from './path-rules.js';

interface Folder {
  stamp: string | undefined;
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
const SKIPPED = /^(node_modules|\.git|\.venv|venv|site-packages|__pycache__|\.cache)$/;
/** These can be read unasked, as by `git remote -v`. */
const MAY_HOLD_TOKENS = ['.git/config', '.mcp.json', '.vscode/mcp.json'];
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
      if (!this.roots.some((root) => isInside(root, path))) continue;
      for (let folder = path; !this.roots.includes(folder) && folder !== dirname(folder); folder = dirname(folder)) {
        if (folder !== path || this.#folders.has(folder)) near.add(folder);
      }
    }
    for (const root of this.roots) for (const route of MAY_HOLD_TOKENS) this.#checkFile(join(root, route));
    for (const folder of near) this.#check(folder);
    if (this.#round.length === 0) this.#round = [...this.#folders.keys()].filter((path) => !near.has(path)).reverse();
    this.#work(CHECKS_PER_CALL, this.#timer ? BACKGROUND.entries : NEW_ENTRIES_PER_CALL);
    const changed = [...this.#changed];
    this.#changed.clear();
    return changed;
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
    const folder: Folder = entries || !known ? { stamp, secretsFiles: [] } : known;
    this.#folders.set(path, folder);
    for (const entry of entries ?? []) {
      const child = join(path, entry.name);
      if (entry.isDirectory()) this.#discover(child, path, entry.name);
      else if (isSecretsFile(child)) folder.secretsFiles.push(child);
    }
    if (folder.secretsFiles.length > 0) this.#withSecrets.add(path);
    else this.#withSecrets.delete(path);
    for (const file of folder.secretsFiles) this.#checkFile(file);
    return entries?.length ?? 0;
  }

  #discover(path: string, parent: string, name: string): void {
    if (this.#folders.has(path) || this.#folders.size + this.#unlisted.size >= MAX_FOLDERS) return;
    // The home folder is no project, and macOS asks the user about each look into its Documents or Desktop.
    const isWide = isInside(parent, this.#home);
    if (isWide ? KEYS_AT_HOME.test(name) : !SKIPPED.test(name)) this.#unlisted.add(path);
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
  return Math.abs(Date.now() - ctimeMs) < CLOCK_TICK_MS ? undefined : `${ino} ${size} ${ctimeMs}`;
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
