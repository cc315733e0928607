import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { GENERATED, MARKERS } from '../checkpoints/store/skipped.js';

/** What holds at the top of a repository or of the project, before its own `.gitignore`. */
export interface OuterRules {
  top: string;
  /** Each is written as if it stood in `top`. */
  patterns: string[];
}

interface Rules {
  top: string;
  matcher: Ignore;
}

/** These come first, so a project's own rules can take them back. */
export const ALWAYS_IGNORED = [...GENERATED, '__pycache__'].map((name) => `${name}/`);

/** git's ignore rules, read from files that the caller supplies. */
export class IgnoreRules {
  readonly #rules = new Map<string, Rules>();

  constructor(
    private readonly outerOf: (folder: string) => OuterRules | undefined,
    private readonly gitignoreIn: (folder: string) => string,
  ) {}

  ignoresFile(path: string): boolean {
    return this.#matches(path, '');
  }

  /** A Python environment or a cache says what it is by a file of its own, which is looked for in `onDisk`. */
  ignoresFolder(path: string, onDisk: string): boolean {
    return this.#matches(path, '/') || MARKERS.some((marker) => existsSync(onDisk + sep + marker));
  }

  #matches(path: string, ending: string): boolean {
    const { top, matcher } = this.#rulesIn(dirname(path));
    return matcher.ignores(routeOf(top, path) + ending);
  }

  #rulesIn(folder: string): Rules {
    let rules = this.#rules.get(folder);
    if (rules) return rules;
    const outer = this.outerOf(folder);
    rules = outer ? { top: outer.top, matcher: matcherOf(outer.patterns) } : this.#rulesIn(dirname(folder));
    const own = patternsOf(this.gitignoreIn(folder), routeOf(rules.top, folder));
    if (own.length > 0) rules = { top: rules.top, matcher: matcherOf(rules.matcher).add(own) };
    this.#rules.set(folder, rules);
    return rules;
  }
}

export function matcherOf(patterns: string[] | Ignore): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}

/** Rewrites the `.gitignore` at `route` for the top. In one list, a nearer rule can take back a folder, as in git. */
export function patternsOf(text: string, route: string): string[] {
  const lines = text.replace(/^\ufeff/, '').split(/\r?\n/);
  const patterns = lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
  if (route === '') return patterns;
  const folder = route.replace(/[\\*?[\]]/g, '\\$&');
  return patterns.map((line) => {
    const pattern = line.replace(/^!/, '');
    const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
    return `${line === pattern ? '' : '!'}/${folder}/${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  });
}

export function routeOf(top: string, path: string): string {
  return relative(top, path).replaceAll(sep, '/');
}

/** The patterns of the `.gitignore` files from `top` down to just above `folder`. */
export function patternsAbove(top: string, folder: string, read: (file: string) => string): string[] {
  if (folder === top || basename(folder) === '') return [];
  const parent = dirname(folder);
  return [...patternsAbove(top, parent, read), ...patternsOf(read(join(parent, '.gitignore')), routeOf(top, parent))];
}
