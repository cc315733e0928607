// Which TCP ports a command listens on.
import { execFile } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { listProcesses } from '../shell/process-table.js';

export interface Listener {
  /** An address at which it answers. */
  host: string;
  port: number;
}

const LISTENING = /^ *\d+: (\w+):(\w+) \S+ 0A (?:\S+ +){5}(\d+)/gm;

/** Those of a Linux command, by its process group. `neighbour` is any process on the same network. */
export function linuxListeners(neighbour: number): (group: number) => Promise<Listener[]> {
  // Looking through processes is slow, so it is done once for each socket.
  let owned = new Map<string, boolean>();
  return async (group) => {
    const read = (name: string): Promise<string> =>
      readFile(`/proc/${neighbour}/net/${name}`, 'latin1').catch(() => '');
    const rows = [...((await read('tcp')) + (await read('tcp6'))).matchAll(LISTENING)].map(
      ([, address = '', port = '', inode]) => ({
        socket: `socket:[${inode}]`,
        listener: { host: hostOf(address), port: Number.parseInt(port, 16) },
      }),
    );
    if (rows.some(({ socket }) => !owned.has(socket))) {
      const open = new Set((await processesOf(group)).flatMap(openFiles));
      owned = new Map(rows.map(({ socket }) => [socket, open.has(socket)]));
    }
    return rows.filter(({ socket }) => owned.get(socket)).map(({ listener }) => listener);
  };
}

export async function macListeners(group: number): Promise<Listener[]> {
  const args = ['-nP', '-a', '-g', String(group), '-iTCP', '-sTCP:LISTEN', '-Fdn'];
  // It fails when it finds nothing.
  const table = await new Promise<string>((resolve) =>
    execFile('/usr/sbin/lsof', args, (_, stdout) => resolve(stdout)),
  );
  // Processes that share a socket each name it.
  const sockets = new Map(
    [...table.matchAll(/^(?:d(\w+)\n)?n\[?(.*?)\]?:(\d+)$/gm)].map((row) => [row[1] ?? row[0], row]),
  );
  return [...sockets.values()].map(([, , host = '', port]) => ({
    host: host === '*' ? '127.0.0.1' : host,
    port: Number(port),
  }));
}

/** The sandbox's first process is of the group, and adopts every daemon. */
async function processesOf(group: number): Promise<number[]> {
  const rows = await listProcesses('');
  const members = new Set(rows.filter((row) => row.group === group).map(({ pid }) => pid));
  for (const pid of members) for (const row of rows) if (row.parent === pid) members.add(row.pid);
  return [...members];
}

function openFiles(pid: number): string[] {
  const orNone = (read: () => string[]): string[] => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  return orNone(() => readdirSync(`/proc/${pid}/fd`)).flatMap((fd) =>
    orNone(() => [readlinkSync(`/proc/${pid}/fd/${fd}`)]),
  );
}

/** The kernel prints an address as words of 32 bits, the lowest byte first. */
function hostOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex').swap32();
  if (/^0+$/.test(hex)) return bytes.length === 4 ? '127.0.0.1' : '::1';
  if (bytes.length === 4) return bytes.join('.');
  return new URL(`http://[${bytes.toString('hex').replace(/(.{4})(?!$)/g, '$1:')}]`).hostname.slice(1, -1);
}
