import { join } from 'node:path';
import { compileFilePattern } from './file-pattern.js';
import { LineSearch, type Match } from './line-search.js';
import { Ripgrep } from './ripgrep.js';

interface SearchQuery {
  /** Real paths. For `grep` they can be files. */
  roots: readonly string[];
  pattern: string;
  limit: number;
  /** Tells the files that must neither show nor count. */
  isHidden?: ((path: string) => boolean) | undefined;
  signal: AbortSignal;
}

export interface FoundFiles {
  /** Absolute, by root and then in order of name. */
  paths: string[];
  total: number;
}

export interface FoundMatches {
  /** By root, path and line. */
  matches: Match[];
  more: boolean;
}

/** Finds files and lines with ripgrep. It passes over ignored files, `.git` and links, but not dot files. */
export class Search {
  constructor(
    private readonly findRipgrep: () => Promise<string>,
    /** The texts that an editor holds in place of the files', by real path. */
    private readonly unsavedTexts: () => ReadonlyMap<string, string> = () => new Map(),
  ) {}

  async glob({ roots, pattern, limit, isHidden, signal }: SearchQuery): Promise<FoundFiles> {
    const [program, filter] = await Promise.all([this.findRipgrep(), compileFilePattern(pattern)]);
    const found: FoundFiles = { paths: [], total: 0 };
    // One workspace folder can lie in another.
    const seen = roots.length > 1 ? new Set<string>() : undefined;
    for (const root of roots) {
      const ripgrep = await Ripgrep.on(root, program, signal);
      if (ripgrep.file !== undefined) throw new Error(`${root} is a file. Give a directory as path.`);
      const first = new FirstInOrder(limit - found.paths.length);
      await ripgrep.listRoutes(['--files', ...filter.ripgrepArgs], (route) => {
        if (!filter.matches(route) || isHidden?.(join(root, route)) || seen?.has(join(root, route))) return;
        seen?.add(join(root, route));
        first.add(route);
        found.total++;
      });
      found.paths = found.paths.concat(first.trim().map((route) => join(root, route)));
    }
    return found;
  }

  /** Gives no line of a secrets file, unless that file is itself a root. */
  async grep(query: SearchQuery & { glob?: string | undefined }): Promise<FoundMatches> {
    const { roots, limit, signal } = query;
    const program = await this.findRipgrep();
    const found = new Map<string, Match>();
    for (const root of roots) {
      const ripgrep = await Ripgrep.on(root, program, signal);
      const filter = await compileFilePattern((ripgrep.file === undefined && query.glob) || '*');
      const search = new LineSearch(ripgrep, query, filter, this.unsavedTexts());
      for (const match of await search.matches()) {
        found.set(`${match.line}:${match.path}`, match);
        if (found.size > limit) return { matches: [...found.values()].slice(0, limit), more: true };
      }
    }
    return { matches: [...found.values()], more: false };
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
