// ripgrep follows either no link or all of them, out of the workspace too, and cannot list them.
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';

export interface Link {
  /** From the folder that was looked through. */
  route: string;
  /** A real path. */
  target: string;
  isFolder: boolean;
}

const MAX_FOLDERS = 3000;

/** The links to files and folders, the shallowest first. `wants` is asked of each link and folder, by its route. */
export async function linksBelow(
  folder: string,
  wants: (route: string) => boolean,
  signal: AbortSignal,
): Promise<{ links: Link[]; complete: boolean }> {
  const links: Link[] = [];
  let level = [''];
  for (let left = MAX_FOLDERS; level.length > 0 && left > 0; ) {
    signal.throwIfAborted();
    const parents = level.splice(0, left);
    left -= parents.length;
    const listings = await Promise.all(
      parents.map((parent) => readdir(join(folder, parent), { withFileTypes: true }).catch(() => [])),
    );
    const entries = listings.flatMap((listing, index) =>
      listing.filter((entry) => !entry.isFile()).map((entry) => ({ entry, route: parents[index] + entry.name })),
    );
    const wanted = entries.filter(({ route }) => wants(route));
    level = level.concat(wanted.filter(({ entry }) => entry.isDirectory()).map(({ route }) => `${route}/`));
    for (const { entry, route } of wanted) {
      const link = entry.isSymbolicLink() && (await resolved(folder, route).catch(() => undefined));
      if (link) links.push(link);
    }
  }
  return { links, complete: level.length === 0 };
}

async function resolved(folder: string, route: string): Promise<Link | undefined> {
  const target = await realpath(join(folder, route));
  const stats = await stat(target);
  return stats.isDirectory() || stats.isFile() ? { route, target, isFolder: stats.isDirectory() } : undefined;
}
