// In a draft a file has two paths: the project's, by which everyone knows it, and the copy's, where it really lies.
import { readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { entryAt, MAX_LINKS, realPathOf } from './files/real-path.js';
import { isInside } from './paths.js';

/** Both are real paths. */
export interface CopiedFolder {
  project: string;
  copy: string;
}

/** What holds a file's own text or bytes, which must stay as they are. */
const CONTENT_KEYS = new Set(['before', 'after', 'images']);

export class CopyPaths {
  /** The innermost first, as one folder may lie in another. */
  readonly #roots: CopiedFolder[];

  constructor(
    readonly roots: readonly CopiedFolder[],
    /** It is in no copy, even if it lies in the project. */
    private readonly dataFolder: string,
  ) {
    this.#roots = roots.toSorted((a, b) => b.project.length - a.project.length);
  }

  /** Any other path stays as it is. */
  toCopy(path: string): string {
    const root = isAbsolute(path) && this.#roots.find(({ project }) => isInside(project, path));
    if (!root || (isInside(this.dataFolder, path) && isInside(root.project, this.dataFolder))) return path;
    return moved(path, root.project, root.copy);
  }

  toProject(path: string): string {
    const root = isAbsolute(path) && this.#roots.find(({ copy }) => isInside(copy, path));
    return root ? moved(path, root.copy, root.project) : path;
  }

  /** Follows links as if the copy lay in the project's place, so that none leads back to the user's own files. */
  realPath(path: string): string {
    let linksLeft = MAX_LINKS;
    const follow = (named: string): string => {
      if (dirname(named) === named) return named;
      const folder = this.toProject(follow(dirname(named)));
      const onDisk = this.toCopy(join(folder, basename(named)));
      // The disk knows each name's true letter case.
      if (!entryAt(onDisk)?.isSymbolicLink()) return this.toCopy(realPathOf(onDisk));
      if (linksLeft-- === 0) throw new Error(`Cannot find ${path}: its links go round in a circle.`);
      const target = readlinkSync(onDisk);
      return follow(isAbsolute(target) ? target : folder + sep + target);
    };
    return follow(path);
  }

  /** Plain data, with the project's paths wherever its strings have the copy's. */
  shown<Data>(data: Data): Data {
    if (typeof data === 'string') {
      return this.#roots.reduce<string>(
        (text, { copy, project }) => text.replaceAll(copy, () => project),
        data,
      ) as Data;
    }
    if (Array.isArray(data)) return data.map((item) => this.shown(item)) as Data;
    if (data?.constructor !== Object) return data;
    const entries = Object.entries(data as object);
    return Object.fromEntries(
      entries.map(([key, value]) => [key, CONTENT_KEYS.has(key) ? value : this.shown(value)]),
    ) as Data;
  }
}

function moved(path: string, from: string, to: string): string {
  // What follows the folder stays as it is written: the system may read `link/..` otherwise than `relative` does.
  return path.startsWith(from + sep) ? to + path.slice(from.length) : join(to, relative(from, path));
}
