import { createHash } from 'node:crypto';
import type { FileNews, PathChange } from '../checkpoints/news.js';
import { toCopy } from '../workspace/copy-paths.js';
import type { Changes } from './changes.js';
import type { Version } from './versions.js';

/** Tells what has changed in the copy since it was last asked, by the copy's paths. */
export class DraftWatch {
  /** What the files that differed from the base held at the last look. */
  #marks = new Map<string, string | null>();

  constructor(private readonly changes: () => Changes | undefined) {}

  async take(): Promise<FileNews> {
    try {
      const changes = this.changes();
      return { changes: changes ? await this.#compare(changes) : [], incomplete: !changes };
    } catch {
      return { changes: [], incomplete: true };
    }
  }

  async #compare(changes: Changes): Promise<PathChange[]> {
    const unmet = new Map(this.#marks);
    const differing = await changes.map(({ path }, { from, to }): PathChange => {
      const before = unmet.get(path);
      unmet.delete(path);
      return { path, before: before === undefined ? markOf(from) : before, after: markOf(to) };
    });
    const atBase = [...unmet].map(([path, before]) => ({ path, before, after: markOf(changes.versionOf(path)) }));
    this.#marks = new Map(differing.map(({ path, after }) => [path, after]));
    return [...differing, ...atBase]
      .filter(({ before, after }) => before !== after)
      .map((change) => ({ ...change, path: toCopy(changes.roots, change.path) }));
  }
}

function markOf(version: Version): string | null {
  if (version?.kind !== 'file') return version && JSON.stringify(version);
  return `${version.mode} ${createHash('sha1').update(version.bytes).digest('base64')}`;
}
