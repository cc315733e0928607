import { join, relative, sep } from 'node:path';
import { isInside } from '../paths.js';
import { isSecretsFile } from '../secret-files.js';
import type { FilePattern } from './file-pattern.js';
import { legacyFiles } from './legacy-files.js';
import type { MatchedLine } from './match-reader.js';
import type { Ripgrep } from './ripgrep.js';

export interface Match {
  /** Absolute. */
  path: string;
  /** One-based. */
  line: number;
  /** A long line is cut around its first match. */
  text: string;
}

interface LineQuery {
  pattern: string;
  limit: number;
  isHidden?: ((path: string) => boolean) | undefined;
}

/**
 * A parallel search finds matches in no fixed order, so it must find all before the first are known.
 * Past this many, one thread that goes in order and stops at the limit is quicker.
 */
const PARALLEL_MATCHES = 20_000;

/** One search for lines in one folder or file, with an editor's unsaved texts in place of their files. */
export class LineSearch {
  private readonly args: string[];

  constructor(
    private readonly ripgrep: Ripgrep,
    private readonly query: LineQuery,
    private readonly filter: FilePattern,
    private readonly unsaved: ReadonlyMap<string, string>,
  ) {
    this.args = [
      '--smart-case',
      '--crlf',
      '--engine=auto',
      `--max-count=${query.limit + 1}`,
      '--regexp',
      query.pattern,
    ];
  }

  /** By path and line. If more than the limit match, so are more than the limit given. */
  async matches(): Promise<Match[]> {
    let saved = await this.savedMatches([], PARALLEL_MATCHES);
    if (saved.length > PARALLEL_MATCHES) saved = await this.savedMatches(['--sort=path'], this.query.limit);
    const all = saved.concat(await this.unsavedMatches());
    return all.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path) || a.line - b.line);
  }

  private isWanted(route: string, path: string): boolean {
    if (this.query.isHidden?.(path)) return false;
    const { file } = this.ripgrep;
    return file === undefined ? this.filter.matches(route) && !isSecretsFile(path) : route === file;
  }

  /** Stops at one match more than `most`. */
  private async savedMatches(order: string[], most: number): Promise<Match[]> {
    const { ripgrep, filter } = this;
    const matches: Match[] = [];
    let file = { route: '', path: '', wanted: false };
    const take = ({ route, line, text }: MatchedLine): boolean => {
      if (route !== file.route) {
        const path = join(ripgrep.folder, route);
        file = { route, path, wanted: this.isWanted(route, path) && !this.unsaved.has(path) };
      }
      return !file.wanted || matches.push({ path: file.path, line, text }) <= most;
    };
    const args = [...order, ...filter.ripgrepArgs, ...this.args];
    const { sawBinary } = await ripgrep.findLines(args, {}, take);
    const legacy = /\P{ASCII}/u.test(this.query.pattern) ? await legacyFiles(ripgrep, filter.ripgrepArgs) : [];
    for (const { encoding, routes } of legacy) {
      await ripgrep.findLines([`--encoding=${encoding}`, ...args], { routes }, take);
    }
    if (ripgrep.file !== undefined && sawBinary && matches.length === 0) {
      const path = join(ripgrep.folder, ripgrep.file);
      throw new Error(`${path} matches, but it is a binary file, so its lines cannot be shown.`);
    }
    return matches;
  }

  private async unsavedMatches(): Promise<Match[]> {
    const { ripgrep } = this;
    const byRoute = new Map<string, Match[]>();
    for (const [path, unsavedText] of this.unsaved) {
      const route = relative(ripgrep.folder, path).replaceAll(sep, '/');
      if (!isInside(ripgrep.folder, path) || !this.isWanted(route, path)) continue;
      const matches: Match[] = [];
      await ripgrep.findLines(this.args, { text: unsavedText }, ({ line, text }) => {
        matches.push({ path, line, text });
        return true;
      });
      if (matches.length > 0) byRoute.set(route, matches);
    }
    if (byRoute.size === 0) return [];

    // Only a walk tells which of these files the ignore rules let through.
    const listed: Match[] = [];
    await ripgrep.listRoutes(['--files', ...this.filter.ripgrepArgs], (route) => {
      listed.push(...(byRoute.get(route) ?? []));
    });
    return listed;
  }
}
