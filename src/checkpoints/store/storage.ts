// Where checkpoints live, and how that place is kept small.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { tryLock } from '../../workspace/files/lock.js';
import { entriesOf, entryAt } from '../../workspace/files/real-path.js';
import { hashOf } from './blobs.js';
import { LIMITS } from './limits.js';

const SIZE_FILE = 'size';
/** In a chat's folder while that may hold the only copy of something which an undo removed. */
export const KEEP_FILE = 'keep';
/** A chat that wrote this lately may be in the middle of a turn. */
const IN_USE_MS = 3_600_000;

export function chatsFolder(home: string): string {
  return join(home, 'checkpoints', 'chats');
}

export function chatFolder(home: string, sessionId: string): string {
  return join(chatsFolder(home), sessionId.toLowerCase());
}

export function mirrorsFolder(home: string): string {
  return join(home, 'checkpoints', 'mirrors');
}

/** Chats that run commands in one folder at the same time each need a mirror, so mirrors are numbered. */
export function mirrorPrefix(home: string, root: string): string {
  return join(mirrorsFolder(home), `${hashOf(root).slice(0, 16)}-`);
}

export function foldersIn(folder: string): string[] {
  return entriesOf(folder)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));
}

/** Lets pruning learn a folder's size and last use without a look at each of its files. */
export function noteSize(folder: string, bytes: number): void {
  writeFileSync(join(folder, SIZE_FILE), String(bytes), { mode: 0o600 });
}

/** Frees a chat's checkpoints, and the copies of its workspace folders unless a command is using them. */
export async function deleteCheckpoints(home: string, sessionId: string, roots: readonly string[]): Promise<void> {
  if (!/^[\w-]+$/.test(sessionId)) throw new Error(`"${sessionId}" is not a session id.`);
  await rm(chatFolder(home, sessionId), { recursive: true, force: true });
  for (const folder of foldersIn(mirrorsFolder(home))) {
    if (roots.some((root) => folder.startsWith(mirrorPrefix(home, root)))) await removeMirror(folder);
  }
}

/** Removes what is too old, and then mirrors and chats, in that order and the oldest first, until the rest fits. */
export async function prune(home: string, { totalBytes, ageMs } = LIMITS): Promise<void> {
  const [mirrors = [], chats = []] = [mirrorsFolder(home), chatsFolder(home)].map((folder) =>
    foldersIn(folder)
      .map(usageOf)
      .sort((a, b) => b.idleMs - a.idleMs),
  );
  const all = [...mirrors, ...chats];
  let total = all.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const usage of new Set([...all.filter(({ idleMs }) => idleMs > ageMs), ...all])) {
    if (usage.idleMs <= ageMs && total <= totalBytes) return;
    if (mirrors.includes(usage)) {
      if (await removeMirror(usage.folder)) total -= usage.bytes;
    } else if (usage.idleMs > IN_USE_MS && !existsSync(join(usage.folder, KEEP_FILE))) {
      await rm(usage.folder, { recursive: true, force: true });
      total -= usage.bytes;
    }
  }
}

function usageOf(folder: string): { folder: string; bytes: number; idleMs: number } {
  const sizeFile = join(folder, SIZE_FILE);
  const usedAt = Math.max(...[folder, sizeFile].map((path) => entryAt(path)?.mtimeMs ?? 0));
  const bytes = existsSync(sizeFile) ? Number(readFileSync(sizeFile, 'utf8')) : 0;
  return { folder, bytes, idleMs: Date.now() - usedAt };
}

async function removeMirror(folder: string): Promise<boolean> {
  const unlock = tryLock(`${folder}.lock`);
  if (unlock) await rm(folder, { recursive: true, force: true }).finally(unlock);
  return unlock !== undefined;
}
