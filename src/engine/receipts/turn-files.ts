import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import type { FileNews, PathChange } from '../../checkpoints/news.js';
import { endsOf, type FileChange } from '../../protocol/effects.js';

/** Tells what has changed since it was last asked, as checkpoints and a draft can. */
export interface FileWatch {
  take(): FileNews | Promise<FileNews>;
}

/** The files that differ from how a turn found them. */
export class TurnFiles {
  readonly #edited = new Map<string, PathChange>();
  readonly #watched = new Map<string, PathChange>();

  get paths(): string[] {
    // The watch also sees a command that takes an edit back.
    const changes = [...new Map([...this.#edited, ...this.#watched]).values()];
    const paths = changes.filter(({ before, after }) => before !== after).map(({ path }) => path);
    const folders = new Set(paths.map((path) => dirname(path)));
    return paths.filter((path) => !folders.has(path)).sort();
  }

  has(path: string): boolean {
    return this.#edited.has(path) || this.#watched.has(path);
  }

  addEdit(change: FileChange): void {
    for (const { path, before, after } of endsOf(change))
      extend(this.#edited, { path, before: hashOf(before), after: hashOf(after) });
  }

  addWatched(change: PathChange): void {
    extend(this.#watched, change);
  }
}

function extend(changes: Map<string, PathChange>, change: PathChange): void {
  changes.set(change.path, { ...(changes.get(change.path) ?? change), after: change.after });
}

function hashOf(text: string | null): string | null {
  return text === null ? null : createHash('sha1').update(text).digest('base64');
}
