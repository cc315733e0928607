// A lock that lasts as long as the process that took it. Those of libraries expire by a timer, so they keep a user
// waiting after a crash, and are lost by a process that is paused or busy.
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { hasCode } from '../workspace/files/file-errors.js';

// An empty lock is being written right now, unless it is older than this.
const WRITE_GRACE_MS = 2000;

interface Holder {
  pid: number;
  takenAt: number;
}

/** Takes the lock file at `path` and returns its release, or undefined if a living process holds it. */
export function tryLock(path: string): (() => void) | undefined {
  if (!create(path)) {
    if (isAbandoned(path)) takeAway(path);
    if (!create(path)) return undefined;
  }
  return () => rmSync(path, { force: true });
}

/** One process at a time, or a slower one would remove the lock that a quicker one has just taken. */
function takeAway(path: string): void {
  const turn = `${path}.break`;
  if (isAbandoned(turn)) rmSync(turn, { force: true });
  if (!create(turn)) return;
  try {
    if (isAbandoned(path)) rmSync(path, { force: true });
  } finally {
    rmSync(turn, { force: true });
  }
}

function create(path: string): boolean {
  try {
    writeFileSync(path, String(process.pid), { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

function isAbandoned(path: string): boolean {
  const holder = holderOf(path);
  if (!holder || isAlive(holder)) return false;
  // It may have let go and ended between the two looks, and another have taken its place.
  const now = holderOf(path);
  return now?.pid === holder.pid && now.takenAt === holder.takenAt;
}

function holderOf(path: string): Holder | undefined {
  try {
    return { pid: Number(readFileSync(path, 'utf8')), takenAt: statSync(path).mtimeMs };
  } catch {
    return undefined;
  }
}

function isAlive({ pid, takenAt }: Holder): boolean {
  if (!pid) return Date.now() - takenAt < WRITE_GRACE_MS;
  // Process ids come round again after a reboot, and in every container. Both times here count a computer's sleep.
  const earliestStart = pid === process.pid ? performance.timeOrigin : Date.now() - 1000 * uptime();
  try {
    return takenAt > earliestStart - WRITE_GRACE_MS && process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}
