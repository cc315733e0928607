// Linux can wall off only a path that exists, so while a confined command runs an empty folder stands in for each
// missing one. git does not see an empty folder, and removing one can lose nothing. In the place of a file
// lies a dead socket, which git does not see either, and on which the sandbox can mount a file.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  closeSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  type Stats,
} from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../paths.js';
import { SandboxFailure } from './confinement.js';

/** The guarded names that take effect just by lying at the top of a project. */
export const RESERVED_NAMES = '.git .vscode .deckhand .mcp.json .claude .cursor .qwen .gemini .codex'.split(' ');

const RESERVED_FILE = '.mcp.json';
const STICKY = 0o1000;

// Removing a placeholder would lift its wall in every sandbox. So each keeper holds a shared lock on the workspace folder,
// and the last one out clears up. The sticky bit tells a placeholder from the user's own empty folder.
// A keeper's input ends when its sandbox does, and it outlives a host that is killed.
const KEEPER = `
trap '' HUP INT TERM PIPE
[ $# = 0 ] && { echo ready; read -r _; exit; }
exec 9<. && flock -s -w 10 9 || exit
ready=ready
for path do
  [ -e "$path" ] || [ -L "$path" ] || [ "\${path##*/}" = ${RESERVED_FILE} ] && continue
  if mkdir -m 1755 "$path" 2>/dev/null; then [ -k "$path" ] || { rmdir "$path"; ready=; }; else [ -e "$path" ] || ready=; fi
done
echo "$ready"
read -r _
flock -u 9
flock -xn 9 || exit
for path do
  [ -k "$path" ] && [ ! -L "$path" ] || continue
  if [ -S "$path" ]; then rm -f "$path"; else rmdir "$path" || chmod -t "$path"; fi
done`;

export interface Placeholders {
  /** They stay until every copy of this is closed. */
  lease: Socket;
  released: Promise<unknown>;
  /** Those on which a file is to be mounted. */
  files: string[];
}

export function isPlaceholder(path: string, known?: Stats): boolean {
  try {
    const stats = known ?? lstatSync(path);
    return (stats.mode & STICKY) !== 0 && (stats.isSocket() || (stats.isDirectory() && readdirSync(path).length === 0));
  } catch {
    return false;
  }
}

/** Where `root` needs placeholders if nothing is there: its reserved names, and the first missing step to each place. */
export function placeholderPaths(root: string, places: readonly string[]): string[] {
  const reserved = RESERVED_NAMES.map((name) => join(root, name));
  const isMissing = (path: string): boolean => !existsSync(path) || isPlaceholder(path);
  const firstMissing = (path: string): string =>
    dirname(path) !== root && isMissing(dirname(path)) ? firstMissing(dirname(path)) : path;
  const open = places.filter((place) => isInside(root, place) && !reserved.some((path) => isInside(path, place)));
  return [...reserved, ...open.filter(isMissing).map(firstMissing)];
}

/** Each folder gets a keeper. bubblewrap can hold one lease only, so each keeper holds that of the one before. */
export async function createPlaceholders(
  reserved: { root: string; paths: string[] }[],
  PATH: string,
): Promise<Placeholders> {
  let lease: Socket | undefined;
  const exits: Promise<unknown>[] = [];
  for (const { root, paths } of reserved) {
    const keeper = spawn('/bin/sh', ['-c', KEEPER, 'deckhand-keeper', ...paths], {
      cwd: root,
      env: { PATH },
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore', lease ?? 'ignore'],
    });
    lease?.destroy();
    lease = (keeper.stdin as Socket).on('error', () => {});
    const exit = new Promise((resolve) => keeper.once('exit', resolve).once('error', resolve));
    exits.push(exit);
    const answer = await Promise.race([new Promise((resolve) => keeper.stdout?.once('data', resolve)), exit]);
    keeper.stdout?.destroy();
    keeper.unref();
    if (
      String(answer).trim() === 'ready' &&
      (await Promise.all(paths.filter(isForFile).map(reserveFile))).every(Boolean)
    )
      continue;
    lease.destroy();
    throw new SandboxFailure(`${root} could not be locked with flock, is read-only, or keeps no file modes`);
  }
  if (!lease) throw new SandboxFailure('no folder is open');
  const files = reserved
    .flatMap(({ paths }) => paths)
    .filter((path) => isForFile(path) && isPlaceholder(path) && lstatSync(path).isSocket());
  return { lease, released: Promise.all(exits), files };
}

function isForFile(path: string): boolean {
  return basename(path) === RESERVED_FILE;
}

/** Whether something is there now. The keeper must hold its lock. */
async function reserveFile(path: string): Promise<boolean> {
  const isThere = (): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  if (isThere()) return true;
  return (
    makeDeadSocket(path)
      // Not every file system has sockets.
      .catch(() => mkdirSync(path, { mode: STICKY | 0o755 }))
      .then(() => isPlaceholder(path), isThere)
  );
}

/** Node removes the name that it bound, so the socket gets a second one. */
async function makeDeadSocket(path: string): Promise<void> {
  const folder = openSync(dirname(path), 'r');
  // The path of a socket may have 107 bytes.
  const bound = `/proc/self/fd/${folder}/.deckhand-${randomUUID()}`;
  const server = createServer();
  try {
    await once(server.listen({ path: bound, exclusive: true }), 'listening');
    chmodSync(bound, STICKY | 0o644);
    linkSync(bound, path);
  } finally {
    server.close();
    closeSync(folder);
  }
}
