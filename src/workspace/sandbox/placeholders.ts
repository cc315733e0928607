// Linux can wall off only a path that exists, so while a confined command runs an empty folder stands in for each
// missing one. git does not see an empty folder, and removing one can lose nothing.
import { spawn } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { isInside } from '../paths.js';
import { SandboxFailure } from './confinement.js';

/** The guarded names that take effect just by lying at the top of a project. */
export const RESERVED_NAMES = '.git .vscode .deckhand .mcp.json .claude .cursor .qwen .gemini .codex'.split(' ');

const STICKY = 0o1000;

// Removing a placeholder would lift its wall in every sandbox. So each keeper holds a shared lock on the workspace folder,
// and the last one out clears up. The sticky bit tells a placeholder from the user's own empty folder.
// A keeper's input ends when its sandbox does, and it outlives a host that is killed.
const KEEPER = `
trap '' HUP INT TERM PIPE
exec 9<. && flock -s -w 10 9 || exit
ready=ready
for path do
  [ -e "$path" ] || [ -L "$path" ] && continue
  if mkdir -m 1755 "$path" 2>/dev/null; then [ -k "$path" ] || { rmdir "$path"; ready=; }; else [ -e "$path" ] || ready=; fi
done
echo "$ready"
read -r _
flock -u 9
flock -xn 9 || exit
for path do
  if [ -k "$path" ] && [ ! -L "$path" ]; then rmdir "$path" || chmod -t "$path"; fi
done`;

export interface Placeholders {
  /** They stay until every copy of this is closed. */
  lease: Socket;
  released: Promise<unknown>;
}

export function isPlaceholder(path: string, known?: Stats): boolean {
  try {
    const stats = known ?? lstatSync(path);
    return stats.isDirectory() && (stats.mode & STICKY) !== 0 && readdirSync(path).length === 0;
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
    if (String(answer).trim() === 'ready') continue;
    lease.destroy();
    throw new SandboxFailure(`${root} could not be locked with flock, is read-only, or keeps no file modes`);
  }
  if (!lease) throw new SandboxFailure('no folder is open');
  return { lease, released: Promise.all(exits) };
}
