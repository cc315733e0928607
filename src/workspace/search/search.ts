import { join } from 'node:path';
import { isSecretsFile } from '../secret-files.js';
import { compileFilePattern } from './file-pattern.js';
import { type LineQuery, LineSearch, type Match } from './line-search.js';
import { type Coverage, Traversal, type TraversalQuery } from './traversal.js';

export interface FoundFiles extends Coverage {
  /** Absolute, by root and then in order of name. Linked and ignored files come last. */
  paths: string[];
  total: number;
}

export interface FoundMatches extends Coverage {
  /** In the order of `FoundFiles`, and then by line. */
  matches: Match[];
  more: boolean;
}

/** Finds files and lines with ripgrep. */
export class Search {
  constructor(
    private readonly findRipgrep: () => Promise<string>,
    /** The texts that an editor holds in place of the files', by real path. */
    private readonly unsavedTexts: () => ReadonlyMap<string, string> = () => new Map(),
  ) {}

  async glob(query: TraversalQuery & { pattern: string }): Promise<FoundFiles> {
    const [program, filter] = await Promise.all([this.findRipgrep(), compileFilePattern(query.pattern)]);
    // One workspace folder can lie in another, and a file past the limit must count once too.
    const counted = query.roots.length > 1 ? new Set<string>() : undefined;
    const traversal: Traversal<{ path: string }> = new Traversal(
      program,
      query,
      filter,
      async ({ ripgrep, args, link, admits }) => {
        const { folder, file } = ripgrep;
        if (file !== undefined) {
          if (!link) throw new Error(`${join(folder, file)} is a file. Give a directory as path.`);
          return traversal.has(link) ? { items: [], total: 0 } : { items: [{ path: link }], total: 1 };
        }
        const first = new FirstInOrder(query.limit);
        const once = query.roots.includes(folder) && !args.includes('--no-ignore') ? counted : undefined;
        let total = 0;
        await ripgrep.listRoutes(['--files', ...args], (route) => {
          if (!admits(route) || once?.has(join(folder, route))) return;
          once?.add(join(folder, route));
          first.add(route);
          total++;
        });
        return { items: first.trim().map((route) => ({ path: join(folder, route) })), total };
      },
    );
    const { items, ...rest } = await traversal.run();
    return { paths: items.map(({ path }) => path), ...rest };
  }

  /** A root can be a file. Of a secrets file it tells nothing, not even that it matched, unless that file is a root. */
  async grep(query: TraversalQuery & LineQuery & { glob?: string | undefined }): Promise<FoundMatches> {
    const [program, filter] = await Promise.all([this.findRipgrep(), compileFilePattern(query.glob || '*')]);
    const isHidden = (path: string): boolean =>
      query.isHidden?.(path) === true || (isSecretsFile(path) && !query.roots.includes(path));
    const traversal = new Traversal(program, { ...query, isHidden }, filter, async (walk) => {
      const items = await new LineSearch(walk, query, this.unsavedTexts()).matches();
      return { items, total: items.length };
    });
    const { items, total, ...coverage } = await traversal.run();
    return { matches: items, more: total > items.length, ...coverage };
  }
}

/** Keeps the first few of many names without holding or sorting them all. */
class FirstInOrder {
  private names: string[] = [];
  private last: string | undefined;

  constructor(private readonly count: number) {}

  add(name: string): void {
    if (this.last !== undefined && name > this.last) return;
    if (this.names.push(name) > 2 * this.count) this.last = this.trim().at(-1);
  }

  trim(): string[] {
    this.names = this.names.sort().slice(0, this.count);
    return this.names;
  }
}
