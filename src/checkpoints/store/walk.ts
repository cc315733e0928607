import { lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import { Pacer } from '../../store/pacer.js';
import { isTemporary } from '../../workspace/files/leftovers.js';
import { isPlaceholder } from '../../workspace/sandbox/placeholders.js';
import type { Limits } from './limits.js';
import { SkippedFolders } from './skipped.js';

/** What a snapshot knows of a path. */
export interface PathStats {
  /** `opaque`: there, but not looked into, as a skipped folder, a socket or something unreadable. */
  kind: 'file' | 'link' | 'folder' | 'opaque';
  mode: number;
  size: number;
  inode: number;
  mtime: number;
  ctime: number;
  /** Seen so soon after a change that another change could leave the same times. */
  fresh?: boolean;
  target?: string;
  /** Where the mirror holds a file's bytes, if it does. */
  offset?: number;
}

export interface TreeNode {
  path: string;
  seen?: PathStats;
  children?: Map<string, TreeNode>;
}

export interface Difference {
  node: TreeNode;
  was: PathStats | undefined;
  /** Only the view changed: a folder above it began or ceased to be skipped. */
  visibilityChanged: boolean;
}

const UNREADABLE: PathStats = { kind: 'opaque', mode: 0, size: 0, inode: 0, mtime: 0, ctime: 0 };
const MISSING_IS_FINE = { throwIfNoEntry: false };

export interface WalkOptions {
  /** Our own data folder, should it lie inside. */
  home: string;
  limits: Limits;
  /** Given before a command, when someone waits and the time limits hold. */
  signal?: AbortSignal;
}

/** Brings a tree up to date with the disk. An unchanged path costs one `lstat`, and an unchanged folder no listing. */
export async function walk(root: TreeNode, { home, limits, signal }: WalkOptions): Promise<Difference[]> {
  const differences: Difference[] = [];
  const startedAt = Date.now();
  const pacer = new Pacer();
  const forget = (node: TreeNode, visibilityChanged: boolean): void => {
    for (const child of node.children?.values() ?? []) forget(child, visibilityChanged);
    if (node.seen) differences.push({ node, was: node.seen, visibilityChanged });
    node.seen = node.children = undefined;
  };

  const skipped = new SkippedFolders(root.path);
  const skips = (path: string): boolean => path === home || skipped.has(path);
  // What git ignores can change while the folder itself does not.
  const isOpened = (path: string, stats: Stats): boolean => stats.isDirectory() && !skips(path);
  const stack = [{ nodes: new Map([['', root]]), visibilityChanged: false }];
  let count = 0;
  for (let folder = stack.pop(); folder; folder = stack.pop()) {
    for (const [name, node] of folder.nodes) {
      if (++count > limits.entries) throw new Error(`it holds over ${limits.entries} files`);
      if (count % 64 === 0 && pacer.due) {
        await pacer.pause();
        signal?.throwIfAborted();
        if (signal && Date.now() - startedAt > limits.listMs) throw new Error('listing its files takes too long');
      }
      const was = node.seen;
      const stats = statsOf(node.path);
      let { visibilityChanged } = folder;
      if (stats === undefined) {
        forget(node, visibilityChanged);
        folder.nodes.delete(name);
      } else if (!was || !stats || !isCurrent(was, stats) || (was.kind === 'opaque' && isOpened(node.path, stats))) {
        const { seen, names } = look(node.path, stats, startedAt, skips);
        node.seen = seen;
        differences.push({ node, was, visibilityChanged });
        visibilityChanged ||= was?.kind === 'opaque' || seen.kind === 'opaque';
        if (names) node.children ??= new Map();
        for (const [childName, child] of node.children ?? []) {
          // Where letter case is ignored, `lstat` would still find a renamed file by its old name.
          if (names?.has(childName)) continue;
          forget(child, visibilityChanged);
          node.children?.delete(childName);
        }
        for (const childName of names ?? []) childOf(node, childName);
      }
      if (node.children?.size) stack.push({ nodes: node.children, visibilityChanged });
    }
  }
  return differences;
}

/** It may hold the user's own work, unlike a skipped folder or a socket. */
export function isUnreadable({ kind, ctime }: PathStats): boolean {
  return kind === 'opaque' && ctime === UNREADABLE.ctime;
}

export function childOf(node: TreeNode, name: string): TreeNode {
  node.children ??= new Map();
  const child = node.children.get(name) ?? { path: node.path + sep + name, seen: undefined, children: undefined };
  node.children.set(name, child);
  return child;
}

/** Undefined if there is nothing, null if it cannot be told. */
function statsOf(path: string): Stats | undefined | null {
  try {
    const stats = lstatSync(path, MISSING_IS_FINE);
    // Undo must not remove what holds up a wall of the sandbox.
    if (stats && isPlaceholder(path, stats)) return undefined;
    // A name that is not valid Unicode cannot be found again by its decoded form.
    return stats ?? (path.includes('\ufffd') ? null : undefined);
  } catch {
    return null;
  }
}

function isCurrent(seen: PathStats, { ctimeMs, mtimeMs, size, ino }: Stats): boolean {
  return !seen.fresh && seen.ctime === ctimeMs && seen.mtime === mtimeMs && seen.size === size && seen.inode === ino;
}

function look(
  path: string,
  stats: Stats | null,
  now: number,
  skips: (folder: string) => boolean,
): { seen: PathStats; names?: Set<string> } {
  if (!stats) return { seen: UNREADABLE };
  const { size, ino: inode, mtimeMs: mtime, ctimeMs: ctime } = stats;
  const mode = stats.mode & 0o7777;
  // One literal gives them all one shape, which keeps the walk's comparisons fast.
  const statsAs = (kind: PathStats['kind'], fresh?: boolean, target?: string): PathStats => ({
    kind,
    mode,
    size,
    inode,
    mtime,
    ctime,
    fresh,
    target,
    offset: undefined,
  });
  // FAT and its like count in steps of up to two seconds, and may not date a folder at all.
  const coarse = ctime % 10 === 0;
  const fresh = now - ctime < (coarse ? 2500 : 50) || undefined;
  try {
    if (stats.isFile()) return { seen: statsAs('file', fresh) };
    if (stats.isSymbolicLink()) return { seen: statsAs('link', fresh, readlinkSync(path)) };
    if (!stats.isDirectory() || skips(path)) return { seen: statsAs('opaque') };
    const names = new Set(readdirSync(path).filter((name) => !isTemporary(name)));
    return { seen: statsAs('folder', coarse || fresh), names };
  } catch {
    return { seen: UNREADABLE };
  }
}
