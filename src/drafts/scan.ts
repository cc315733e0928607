// Finds the paths at which a tree may differ from the base, without reading a file.
import { accessSync, constants, type Dirent, readdirSync, type Stats } from 'node:fs';
import { dirname, sep } from 'node:path';
import { isReachable } from '../checkpoints/plan.js';
import { isBytecode, isVersionControl } from '../checkpoints/store/skipped.js';
import { Pacer } from '../store/pacer.js';
import { type Root, toCopy } from '../workspace/copy-paths.js';
import { hasCode } from '../workspace/files/file-errors.js';
import { isTemporary } from '../workspace/files/leftovers.js';
import { entriesOf, entryAt } from '../workspace/files/real-path.js';
import { foldersAbove } from '../workspace/paths.js';
import type { Base } from './base.js';
import { outermost } from './roots.js';
import { CLOCK_SLACK_MS, type FileRecord, type FolderRecord } from './snapshot.js';
import { sameTime } from './versions.js';

/** All paths are the project's. */
export interface Scan {
  suspects: string[];
  /** With the folders that cannot be looked into. */
  ignored: string[];
}

/** An unchanged file costs one `lstat`, and an unchanged folder of the copy no listing. */
export async function scan(base: Base, roots: readonly Root[], side: keyof Root, skip?: string): Promise<Scan> {
  const { folders, startedAt } = base.snapshot.index;
  const isAsRecorded = (file: FileRecord, stats: Stats): boolean =>
    side === 'copy'
      ? base.snapshot.isAsCopied(file, stats)
      : stats.ctimeMs < startedAt - CLOCK_SLACK_MS && file[2] === stats.size && sameTime(file[3], stats.mtimeMs);
  const [suspects, rules, pacer] = [base.movedPaths, base.rules(), new Pacer()];
  const ignored: Scan['ignored'] = [];
  const pending = outermost(roots).map((root) => ({ path: root.project, onDisk: root[side], isThere: true }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { path, onDisk } = next;
    const record = folders[path];
    const stats = next.isThere ? entryAt(onDisk) : undefined;
    const isThere = stats?.isDirectory() === true;
    if (stats && !isThere) suspects.add(path);
    const isListed = side === 'copy' && record?.ctime === stats?.ctimeMs && record?.inode === stats?.ino;
    const entries = isThere && !isListed ? listingOf(onDisk) : [];
    if (!entries) {
      ignored.push(path);
      continue;
    }

    for (const file of record?.files ?? []) {
      const now = isThere ? entryAt(onDisk + sep + file[0]) : undefined;
      if (!now || !isAsRecorded(file, now)) suspects.add(path + sep + file[0]);
    }
    for (const name of record?.folders ?? [])
      pending.push({ path: path + sep + name, onDisk: onDisk + sep + name, isThere });
    for (const name of record?.ignored ?? []) ignored.push(path + sep + name);
    for (const entry of unrecorded(entries, record)) {
      const child = { path: path + sep + entry.name, onDisk: onDisk + sep + entry.name, isThere };
      if (child.onDisk === skip) continue;
      const isIgnored = entry.isDirectory()
        ? rules.ignoresFolder(child.path, child.onDisk)
        : rules.ignoresFile(child.path);
      if (isIgnored) ignored.push(child.path);
      else if (entry.isDirectory()) pending.push(child);
      else suspects.add(child.path);
    }
    if (pacer.due) await pacer.pause();
  }
  return { suspects: [...suspects].sort(), ignored };
}

/** Undefined if it is closed to us. A running command may have just removed it. */
function listingOf(folder: string): Dirent[] | undefined {
  try {
    accessSync(folder, constants.X_OK);
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    if (hasCode(error, 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}

/** A name that is not valid Unicode cannot be found again by its decoded form. */
export function isUnreadable(path: string): boolean {
  try {
    const stats = entryAt(path);
    if (stats?.isFile()) accessSync(path, constants.R_OK);
    return !stats && path.includes('\ufffd');
  } catch (error) {
    return hasCode(error, 'EACCES', 'EPERM');
  }
}

/** A folder in the place of a recorded file is new too. */
function unrecorded(entries: Dirent[], record: FolderRecord | undefined): Dirent[] {
  if (entries.length === 0) return entries;
  const files = new Set(record?.files.map(([name]) => name));
  const others = new Set(record && [...record.folders, ...record.ignored]);
  return entries.filter((entry) => {
    const { name } = entry;
    if (others.has(name) || isVersionControl(name) || isTemporary(name)) return false;
    return entry.isDirectory() || !files.has(name);
  });
}

/** Where the copy has changed, but is ignored or cannot be read. Unlike `scan`, it looks into dependencies. */
export async function changedButIgnored(base: Base, roots: readonly Root[]): Promise<string[]> {
  const { takenAt } = base.snapshot.index;
  const listed = new Set([...base.movedPaths].map((path) => toCopy(roots, path)));
  const aroundListed = new Set([...listed].map((path) => dirname(path)));
  const pacer = new Pacer();
  const hasChanged = async (top: string): Promise<boolean> => {
    const pending = [top];
    for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
      if (listed.has(path) || isBytecode(path)) continue;
      const stats = isUnreadable(path) ? undefined : entryAt(path);
      if (!stats || (stats.ctimeMs >= takenAt && !aroundListed.has(path))) return true;
      if (stats.isDirectory()) for (const { name } of entriesOf(path)) pending.push(path + sep + name);
      if (pacer.due) await pacer.pause();
    }
    return false;
  };
  const { suspects, ignored } = await scan(base, roots, 'copy');
  const found = suspects.filter((path) => isUnreadable(toCopy(roots, path)));
  for (const path of ignored) if (await hasChanged(toCopy(roots, path))) found.push(path);
  return found.sort();
}

/** The files and links that have changed in the copy at or below these names, where a name itself is ignored. */
export async function ignoredFilesAt(names: string[], base: Base, roots: readonly Root[]): Promise<string[]> {
  const ignored = new Set((await scan(base, roots, 'copy')).ignored);
  const pending = names.filter((name) => [name, ...foldersAbove(name)].some((path) => ignored.has(path)));
  const found: string[] = [];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const inCopy = toCopy(roots, path);
    const stats = isUnreadable(inCopy) || !isReachable(inCopy) ? undefined : entryAt(inCopy);
    if (stats?.isDirectory()) for (const { name } of entriesOf(inCopy)) pending.push(path + sep + name);
    else if (stats && stats.ctimeMs >= base.snapshot.index.takenAt) found.push(path);
  }
  return found;
}
