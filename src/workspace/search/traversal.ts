import { basename, join, relative, sep } from 'node:path';
import { isInside } from '../paths.js';
import { type FilePattern, otherFoldersOut } from './file-pattern.js';
import { linksBelow } from './links.js';
import { Ripgrep } from './ripgrep.js';
import { trackedButIgnored } from './tracked.js';
import type { Omission, Results, Walk } from './walk.js';

export interface TraversalQuery {
  /** Real paths. */
  roots: readonly string[];
  /** The workspace's folders. With them, a search also looks behind links and at the ignored files that it names. */
  folders?: readonly string[];
  limit: number;
  /** Tells the files that must neither show nor count. */
  isHidden?: ((path: string) => boolean) | undefined;
  signal: AbortSignal;
}

export interface Coverage {
  /** The paths where more may be found, by the reason. */
  omitted: Map<Omission, Set<string>>;
  /** All that was found is in ignored files. */
  allIgnored: boolean;
}

/** A root, or the target of a link below one. */
interface Place {
  path: string;
  root: string;
  /** By which the root reaches it. Empty for the root itself. */
  route: string;
  /** Known from its first walk. */
  isFile?: boolean;
}

interface Pass {
  /** In place of all that the rules let through. */
  routes?: string[];
  args?: string[];
  signal?: AbortSignal;
  omitted?: Coverage['omitted'];
}

/** Too large and too foreign to look into unless the search names them. */
const DEPENDENCIES = ['node_modules', '.venv', 'venv'];
const MAX_LINKS = 100;
/** For a look at ignored files that the search did not ask for. A build's output can be gigabytes. */
const GLANCE_MS = 5000;

/** Decides which walks one search takes, and gathers what they find and leave out. */
export class Traversal<Item extends { path: string }> {
  readonly found: Results<Item> & Coverage = { items: [], total: 0, omitted: new Map(), allIgnored: false };
  private readonly paths = new Set<string>();
  private readonly unnamed: string[];

  constructor(
    private readonly program: string,
    private readonly query: TraversalQuery,
    private readonly filter: FilePattern,
    private readonly find: (walk: Walk) => Promise<Results<Item>>,
  ) {
    this.unnamed = DEPENDENCIES.filter((name) => !filter.text.toLowerCase().includes(name));
  }

  async run(): Promise<this['found']> {
    const { query, filter, found } = this;
    const { roots, folders } = query;
    const places = roots.map((root): Place => ({ path: root, root, route: '' }));
    for (const place of places) await this.addProjectFiles(place);
    if (!folders) return found;

    // A search of the whole workspace that has an answer needs no more: what lies behind a link has a name of its own.
    const namesPlace = filter.namesFolders || roots.some((root) => !folders.includes(root));
    if (this.isFull || (!namesPlace && found.total > 0)) return found;
    const hasMore = ({ isFile }: Place): boolean => !isFile && !this.isFull;
    for (const place of places) if (hasMore(place)) await this.followLinks(place, places, folders);
    if (!namesPlace && filter.text === '*') return found;
    const showsAll = found.total === 0;
    for (const place of places) if (hasMore(place)) await this.addIgnored(place, showsAll, namesPlace, folders);
    found.allIgnored = showsAll && found.total > 0;
    return found;
  }

  has(path: string): boolean {
    return this.paths.has(path);
  }

  private get isFull(): boolean {
    return this.found.total > this.query.limit;
  }

  private take({ items, total }: Results<Item>): void {
    for (const item of items.slice(0, this.query.limit - this.found.items.length)) {
      this.found.items.push(item);
      this.paths.add(item.path);
    }
    this.found.total += total;
  }

  private omit(why: Omission, path: string, omitted = this.found.omitted): void {
    if (!this.query.isHidden?.(path)) omitted.set(why, (omitted.get(why) ?? new Set<string>()).add(path));
  }

  private async walk(
    place: Place,
    { routes, args = [], signal = this.query.signal, omitted }: Pass = {},
  ): Promise<Results<Item>> {
    const { filter, paths } = this;
    const { isHidden } = this.query;
    const whole = await Ripgrep.on(place.path, this.program, signal);
    const ripgrep = routes ? whole.among(routes) : whole;
    const { folder, file } = ripgrep;
    place.isFile = file !== undefined;
    const link = place.route ? join(place.root, place.route) : undefined;
    const admits = (route: string): boolean => {
      if (file !== undefined && route !== file) return false;
      const fromRoot = link ? `${place.route}/${route}` : route;
      if (file === undefined && !filter.matches(fromRoot)) return false;
      if (!isHidden && paths.size === 0) return true;
      const path = join(folder, route);
      return !paths.has(path) && !isHidden?.(path) && !(link && isHidden?.(join(place.root, fromRoot)));
    };
    const omit = (why: Omission, route: string): void => this.omit(why, join(folder, route), omitted);
    const filterArgs = [...(link ? [] : filter.folderArgs), ...filter.nameArgs];
    const finds = await this.find({ ripgrep, args: [...filterArgs, ...args], link, admits, omit });
    for (const route of ripgrep.unreadable) omit('unreadable', route);
    return finds;
  }

  /** Those that no rule ignores, and those that git tracks in spite of one. */
  private async addProjectFiles(place: Place): Promise<void> {
    const wants = (route: string): boolean => this.filter.matches(route);
    const tracked = trackedButIgnored(place.path, wants);
    this.take(await this.walk(place));
    if (place.isFile) return;
    const batches = await tracked;
    if (!batches) this.omit('slow', place.path);
    for (const routes of batches ?? []) this.take(await this.walk(place, { routes }));
  }

  /** Searches behind the links that stay in the workspace, and adds each to `places`. */
  private async followLinks(place: Place, places: Place[], folders: readonly string[]): Promise<void> {
    const { filter, query } = this;
    const fromRoot = (route: string): string => (place.route ? `${place.route}/${route}` : route);
    const wants = (route: string): boolean =>
      !['.git', ...this.unnamed].includes(basename(route)) && filter.mayLeadTo(fromRoot(route));
    const { links, complete } = await linksBelow(place.path, wants, query.signal);
    if (!complete && this.found.total === 0) this.omit('deep', place.path);
    for (const { route: own, target, isFolder } of links) {
      const route = fromRoot(own);
      const [path, alias] = [join(place.path, own), join(place.root, route)];
      if (this.isFull || [path, alias, target].some((name) => query.isHidden?.(name))) continue;
      if (!(isFolder || filter.matches(route))) continue;
      const isSearched = places.some(
        (other) =>
          (other.route !== '' && other.path === target) || (!filter.namesFolders && isInside(other.path, target)),
      );
      const isLoop = isInside(target, path) && !filter.start.startsWith(`${route.toLowerCase()}/`);
      if (isFolder && (isSearched || isLoop)) continue;
      const top = [...folders, place.root].find((folder) => isInside(folder, target));
      if (top === undefined || relative(top, target).split(sep).includes('.git') || places.length > MAX_LINKS) {
        this.omit('link', alias);
        continue;
      }
      const linked = { path: target, root: place.root, route };
      places.push(linked);
      this.take(await this.walk(linked));
    }
  }

  /**
   * Ignored files show if nothing else matched, or if they lie right in the folder that the search names, or if all
   * of that folder is ignored. Of the others, only the folders are told.
   */
  private async addIgnored(
    place: Place,
    showsAll: boolean,
    namesPlace: boolean,
    folders: readonly string[],
  ): Promise<void> {
    const { signal } = this.query;
    const args = ['--no-ignore', ...this.unnamed.map((name) => `--glob=!${name}/`)];
    if (showsAll && namesPlace) return this.take(await this.walk(place, { args }));
    const glance = AbortSignal.timeout(GLANCE_MS);
    const pass = { args, signal: AbortSignal.any([signal, glance]), omitted: new Map() };
    const finds = await this.walk(place, pass).catch((error: unknown) => {
      if (signal.aborted || !glance.aborted) throw error;
    });
    if (finds && (showsAll || finds.total === 0)) return this.take(finds);
    if (await this.isIgnored(place.path, folders)) return this.take(finds ?? (await this.walk(place, { args })));
    if (!finds) return this.omit('slow', place.path);

    const depth = Math.max(segments(this.filter.start).length - segments(place.route).length, 0) + 1;
    this.take(await this.walk(place, { args: [...args, `--max-depth=${depth}`], omitted: new Map() }));
    for (const { path } of finds.items) {
      const names = relative(place.path, path).split(sep);
      if (names.length > depth) this.omit('ignored', join(place.path, ...names.slice(0, depth)));
    }
  }

  /** ripgrep applies no rule to the folder in which it starts, so the walk comes from the workspace's top. */
  private async isIgnored(folder: string, folders: readonly string[]): Promise<boolean> {
    const top = folders.find((candidate) => isInside(candidate, folder));
    if (top === undefined || folders.includes(folder)) return false;
    const start = `${relative(top, folder).replaceAll(sep, '/')}/`;
    const ripgrep = await Ripgrep.on(top, this.program, this.query.signal);
    let ignored = true;
    await ripgrep.listRoutes(['--files', ...otherFoldersOut(start)], (route) => {
      ignored &&= !route.startsWith(start);
    });
    return ignored;
  }
}

function segments(route: string): string[] {
  return route.split('/').filter(Boolean);
}
