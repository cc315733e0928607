import { join, relative, sep } from 'node:path';
import { lineBreakOf } from '../files/excerpt.js';
import type { Files } from '../files/files.js';
import { isInside } from '../paths.js';
import type { Walk } from './walk.js';

export interface Match {
  /** Absolute. */
  path: string;
  /** One-based. */
  line: number;
  /** A long line is cut around its first match. */
  text: string;
}

export interface LineQuery {
  pattern: string;
  limit: number;
  /** Gives the text of the files that ripgrep cannot decode. */
  files: Pick<Files, 'read'>;
}

interface FileText {
  path: string;
  text: string;
}

/**
 * A parallel search finds matches in no fixed order, so it must find all before the first are known.
 * Past this many, one thread that goes in order and stops at the limit is quicker.
 */
const PARALLEL_MATCHES = 20_000;
const BATCH_CHARS = 4_000_000;
/** A byte that cannot start a character of UTF-8, or a start with nothing after it. */
const NOT_UTF8 = String.raw`(?-u)(^|[\x00-\x7f])[\x80-\xc1\xf5-\xff]|[\xc2-\xf4]($|[^\x80-\xbf])`;
/** Even `.` matches no byte of another encoding, so such a pattern could miss lines there. */
const MATCHES_BEYOND_ASCII = /\P{ASCII}|(?<!\\)(\\\\)*(\.|\[\^|\\[wWSDpPxuU])/u;
const MISREAD = /[\ufffd\r]/;

/**
 * One walk's lines. ripgrep reads a file without a BOM as UTF-8 from the disk. Where a read would give another text,
 * for the file's encoding or an editor's unsaved changes, ripgrep is handed that text.
 */
export class LineSearch {
  private readonly args: string[];
  /** By route, the files to search again as text, and what to say if they have none. */
  private readonly doubts = new Map<string, 'binary' | 'undecoded' | undefined>();

  constructor(
    private readonly walk: Walk,
    private readonly query: LineQuery,
    private readonly unsaved: ReadonlyMap<string, string>,
  ) {
    this.args = ['--smart-case', '--crlf', '--engine=auto', '--regexp', query.pattern];
  }

  /** By path and line. If more than the limit match, so are more than the limit given. */
  async matches(): Promise<Match[]> {
    const { ripgrep, args } = this.walk;
    if (ripgrep.file !== undefined) this.doubts.set(ripgrep.file, undefined);
    let saved = await this.savedMatches([], PARALLEL_MATCHES);
    if (saved.length > PARALLEL_MATCHES) saved = await this.savedMatches(['--sort=path'], this.query.limit);
    if (ripgrep.file === undefined && MATCHES_BEYOND_ASCII.test(this.query.pattern)) {
      await ripgrep.listRoutes([...args, '--files-with-matches', '--regexp', NOT_UTF8], (route) => {
        this.doubts.set(route, 'undecoded');
      });
    }
    const { matches, decoded } = await this.decodedMatches();
    const all = saved.filter(({ path }) => !decoded.has(path)).concat(matches, await this.unsavedMatches());
    return all.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path) || a.line - b.line);
  }

  private pathOf(route: string): string {
    return join(this.walk.ripgrep.folder, route);
  }

  private isWantedFromDisk(route: string): boolean {
    return this.walk.admits(route) && !this.unsaved.has(this.pathOf(route));
  }

  /** Stops at one match more than `most`. */
  private async savedMatches(order: string[], most: number): Promise<Match[]> {
    const matches: Match[] = [];
    let file = { route: '', path: '', wanted: false };
    const args = [...order, ...this.walk.args, '--binary', `--max-count=${this.query.limit + 1}`, ...this.args];
    const { binaries } = await this.walk.ripgrep.findLines(args, undefined, ({ route, line, text }) => {
      if (route !== file.route) file = { route, path: this.pathOf(route), wanted: this.isWantedFromDisk(route) };
      if (!file.wanted) return true;
      if (MISREAD.test(text)) this.doubts.set(route, 'undecoded');
      return matches.push({ path: file.path, line, text }) <= most;
    });
    for (const route of binaries) this.doubts.set(route, 'binary');
    return matches;
  }

  private async decodedMatches(): Promise<{ matches: Match[]; decoded: Set<string> }> {
    const { walk, query, doubts } = this;
    const matches: Match[] = [];
    const decoded = new Set<string>();
    const batch: FileText[] = [];
    let chars = 0;
    for (const route of [...doubts.keys()].filter((route) => this.isWantedFromDisk(route)).sort()) {
      walk.ripgrep.signal.throwIfAborted();
      const path = this.pathOf(route);
      const text = await query.files.read(path).catch(() => null);
      if (text === null) {
        const doubt = doubts.get(route);
        if (doubt) walk.omit(doubt, route);
        continue;
      }
      decoded.add(path);
      batch.push({ path, text });
      chars += text.length;
      if (chars < BATCH_CHARS) continue;
      chars = 0;
      if (matches.push(...(await this.matchesIn(batch.splice(0)))) > query.limit) break;
    }
    return { matches: matches.concat(await this.matchesIn(batch)), decoded };
  }

  private async unsavedMatches(): Promise<Match[]> {
    const { ripgrep, args, admits } = this.walk;
    const byRoute = new Map<string, Match[]>();
    for (const [path, text] of this.unsaved) {
      const route = relative(ripgrep.folder, path).replaceAll(sep, '/');
      if (!isInside(ripgrep.folder, path) || !admits(route)) continue;
      const matches = await this.matchesIn([{ path, text }]);
      if (matches.length > 0) byRoute.set(route, matches);
    }
    if (byRoute.size === 0) return [];

    // Only a walk tells which of these files the ignore rules let through.
    const listed: Match[] = [];
    await ripgrep.listRoutes(['--files', ...args], (route) => {
      listed.push(...(byRoute.get(route) ?? []));
    });
    return listed;
  }

  /** Searches the texts as one, since a process for each would be slow. */
  private async matchesIn(texts: readonly FileText[]): Promise<Match[]> {
    let joined = '';
    let lines = 0;
    const starts = texts.map(({ path, text }) => {
      const own = text.split(lineBreakOf(text));
      if (own.at(-1) === '') own.pop();
      if (own.length > 0) joined += `${own.join('\n')}\n`;
      lines += own.length;
      return { path, linesBefore: lines - own.length };
    });
    const matches: Match[] = [];
    if (joined === '') return matches;
    await this.walk.ripgrep.findLines(['--text', ...this.args], joined, ({ line, text }) => {
      const file = starts.findLast(({ linesBefore }) => linesBefore < line);
      return !file || matches.push({ path: file.path, line: line - file.linesBefore, text }) <= this.query.limit;
    });
    return matches;
  }
}
