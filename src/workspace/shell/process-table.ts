import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** It inherited the mark that was asked for. Known on Linux only. */
  marked: boolean;
}

/** The living processes of a POSIX system. `mark` is the start of an entry in the environment. */
export async function listProcesses(mark: string): Promise<ProcessRow[]> {
  return process.platform === 'linux' ? listFromProc(mark) : listFromPs();
}

function listFromProc(mark: string): ProcessRow[] {
  const hostStart = statOf('self')?.start ?? 0;
  return readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? statOf(name) : undefined;
    // What is older than this process cannot descend from it.
    if (!stat || stat.state === 'Z' || stat.start < hostStart) return [];
    const marked = stat.parent !== process.pid && readProc(name, 'environ').includes(mark);
    return { pid: Number(name), parent: stat.parent, group: stat.group, marked };
  });
}

function statOf(name: string): { state: string; parent: number; group: number; start: number } | undefined {
  const stat = readProc(name, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, group] = fields;
  return state ? { state, parent: Number(parent), group: Number(group), start: Number(fields[19]) } : undefined;
}

/** Empty for a process that has gone or is another user's. */
function readProc(name: string, file: string): string {
  try {
    return readFileSync(`/proc/${name}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

async function listFromPs(): Promise<ProcessRow[]> {
  const table = await new Promise<string>((resolve) => {
    execFile('/bin/ps', ['-A', '-o', 'pid=,ppid=,pgid=,stat='], (_error, stdout) => resolve(stdout));
  });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]/gm)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    marked: false,
  }));
}
