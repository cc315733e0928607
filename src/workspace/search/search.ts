import { join, relative, sep } from 'node:path';
import { isInside } from '../paths.js';
import { isSecretsFile } from '../secret-files.js';
import { compileFilePattern } from './file-pattern.js';
import { legacyFiles } from './legacy-files.js';
import { MATCH_FORMAT, MatchReader } from './match-reader.js';
import { runRipgrep, searchRootOf } from './ripgrep.js';

export interface SearchQuery {
  /** Real paths. For `grep` they can be files. */
  roots: readonly string[];
  pattern: string;
  limit: number;
  signal: AbortSignal;
}

export interface GrepQuery extends SearchQuery {
  glob?: string | undefined;
}

export interface FoundFiles {
  /** Absolute, by root and then in order of name. */
  paths: string[];
  total: number;
}

export interface Match {
  /** Absolute. */
  path: string;
  /** One-based. */
  line: number;
  /** A long line is cut around its first match. */
  text: string;
}

export interface FoundMatches {
  /** By root, path and line. */
  matches: Match[];
  more: boolean;
}

/**
 * A parallel search finds matches in no fixed order, so it must find all before the first are known.
 * Past this many, one thread that goes in order and stops at the limit is quicker.
 */
const PARALLEL_MATCHES = 20_000;

/** Finds files and lines with ripgrep. It passes over ignored files, `.git` and links, but not dot files. */
export class Search {
  constructor(
    private readonly findRipgrep: () => Promise<string>,
    /** The texts that an editor holds in place of the files', by real path. */
    private readonly unsavedTexts: () => ReadonlyMap<string, string> = () => new Map(),
  ) {}

  async glob({ roots, pattern, limit, signal }: SearchQuery): Promise<FoundFiles> {
    const [program, filter] = await Promise.all([this.findRipgrep(), compileFilePattern(pattern)]);
    const found: FoundFiles = { paths: [], total: 0 };
    // One workspace folder can lie in another.
    const seen = roots.length > 1 ? new Set<string>() : undefined;
    for (const path of roots) {
      const root = await searchRootOf(path);
      if (root.file !== undefined) throw new Error(`${path} is a file. Give a directory as path.`);
      const first = new FirstInOrder(limit - found.paths.length);
      let rest = '';
      const consume = (chunk: string): boolean => {
        const entries = (rest + chunk).split('\0');
        rest = entries.pop() ?? '';
        for (const entry of entries) {
          const route = entry.slice('./'.length);
          if (!filter.matches(route) || seen?.has(join(path, route))) continue;
          seen?.add(join(path, route));
          first.add(route);
          found.total++;
        }
        return true;
      };
      await runRipgrep(program, { root, args: ['--files', ...filter.ripgrepArgs], encoding: 'utf8', signal, consume });
      found.paths.push(...first.trim().map((route) => join(path, route)));
    }
    return found;
  }

  /** Gives no line of a secrets file, unless that file is itself a root. */
  async grep(query: GrepQuery): Promise<FoundMatches> {
    const found = new Map<string, Match>();
    const unsaved = this.unsavedTexts();
    for (const root of query.roots) {
      let matches = await this.matchesIn(root, query, unsaved, [], PARALLEL_MATCHES);
      if (matches.length > PARALLEL_MATCHES) {
        matches = await this.matchesIn(root, query, unsaved, ['--sort=path'], query.limit);
      }
      matches.push(...(await this.unsavedMatchesIn(root, query, unsaved)));
      matches.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path) || a.line - b.line);
      for (const match of matches) {
        found.set(`${match.line}:${match.path}`, match);
        if (found.size > query.limit) return { matches: [...found.values()].slice(0, query.limit), more: true };
      }
    }
    return { matches: [...found.values()], more: false };
  }

  /** Stops at one match more than `most`. */
  private async matchesIn(
    path: string,
    query: GrepQuery,
    unsaved: ReadonlyMap<string, string>,
    order: string[],
    most: number,
  ): Promise<Match[]> {
    const [program, root] = await Promise.all([this.findRipgrep(), searchRootOf(path)]);
    const named = root.file !== undefined;
    const filter = query.glob && !named ? await compileFilePattern(query.glob) : undefined;
    const reader = new MatchReader();
    const matches: Match[] = [];
    let file = { route: '', path: '', wanted: false };
    const consume = (chunk: string): boolean => {
      for (const { route, line, text } of reader.read(chunk)) {
        if (route !== file.route) {
          const path = join(root.folder, route);
          const searched = named || (!isSecretsFile(path) && (filter?.matches(route) ?? true));
          file = { route, path, wanted: searched && !unsaved.has(path) };
        }
        if (file.wanted && matches.push({ path: file.path, line, text }) > most) return false;
      }
      return true;
    };
    const args = [...order, ...(filter?.ripgrepArgs ?? []), ...matchingArgs(query)];
    const run = { root, args, encoding: 'latin1', signal: query.signal, consume } as const;
    await runRipgrep(program, run);
    const legacy = /\P{ASCII}/u.test(query.pattern) ? await legacyFiles(program, root, query.signal) : [];
    for (const { encoding, files } of legacy) {
      await runRipgrep(program, { ...run, files, args: [`--encoding=${encoding}`, ...args] });
    }
    if (named && reader.sawBinary && matches.length === 0) {
      throw new Error(`${path} matches, but it is a binary file, so its lines cannot be shown.`);
    }
    return matches;
  }

  private async unsavedMatchesIn(
    path: string,
    query: GrepQuery,
    unsaved: ReadonlyMap<string, string>,
  ): Promise<Match[]> {
    const [program, root] = await Promise.all([this.findRipgrep(), searchRootOf(path)]);
    const { signal } = query;
    const matches: Match[] = [];
    for (const [file, input] of unsaved) {
      if (!isInside(path, file) || (file !== path && isSecretsFile(file))) continue;
      const reader = new MatchReader();
      const consume = (chunk: string): boolean => {
        for (const { line, text } of reader.read(chunk)) matches.push({ path: file, line, text });
        return true;
      };
      await runRipgrep(program, { root, args: matchingArgs(query), input, encoding: 'latin1', signal, consume });
    }
    if (matches.length === 0 || root.file !== undefined) return matches;

    // Only a walk tells which of these files the ignore rules and the glob let through.
    const filter = await compileFilePattern(query.glob || '*');
    const routeOf = (file: string): string => relative(path, file).replaceAll(sep, '/');
    const unlisted = new Set(matches.map((match) => `./${routeOf(match.path)}`));
    let rest = '';
    const consume = (chunk: string): boolean => {
      const entries = (rest + chunk).split('\0');
      rest = entries.pop() ?? '';
      for (const entry of entries) unlisted.delete(entry);
      return unlisted.size > 0;
    };
    await runRipgrep(program, { root, args: ['--files', ...filter.ripgrepArgs], encoding: 'utf8', signal, consume });
    return matches.filter((match) => filter.matches(routeOf(match.path)) && !unlisted.has(`./${routeOf(match.path)}`));
  }
}

function matchingArgs({ pattern, limit }: GrepQuery): string[] {
  return [...MATCH_FORMAT, '--smart-case', '--crlf', '--engine=auto', `--max-count=${limit + 1}`, '--regexp', pattern];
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
