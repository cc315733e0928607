import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { FileWrite, Write } from '../changes/apply.js';
import { endsOf } from '../protocol/effects.js';
import type { Journal } from '../store/journal.js';
import { clearLeftovers } from '../workspace/files/leftovers.js';

/** A file beside the journal that says, while that is held, where a crash in mid-write would leave something behind. */
export class WriteMarker {
  readonly #path: string;
  readonly #folders = new Set<string>();

  constructor(journal: Journal) {
    this.#path = `${journal.path}.writing`;
  }

  aroundWrite({ change }: FileWrite, next: Write): Promise<string | null> {
    for (const { path } of endsOf(change)) this.note(path);
    return next();
  }

  /** Comes before the write. */
  note(path: string): void {
    const folder = dirname(path);
    if (this.#folders.has(folder)) return;
    appendFileSync(this.#path, `${this.#folders.size === 0 ? process.pid : ''}\0${folder}`, { mode: 0o600 });
    this.#folders.add(folder);
  }

  /** Comes after the last write, before the journal is let go. */
  clear(): void {
    if (this.#folders.size === 0) return;
    this.#folders.clear();
    try {
      rmSync(this.#path);
    } catch {
      // On Windows a virus scanner may hold it. The journal's next holder removes it.
    }
  }

  /** Needs the journal to be held: only then is a marker known to be a dead writer's. */
  recover(): void {
    if (!existsSync(this.#path)) return;
    const [pid, ...folders] = readFileSync(this.#path, 'utf8').split('\0');
    try {
      for (const folder of folders) clearLeftovers(folder, Number(pid));
    } finally {
      // A folder that cannot be cleared fails one turn, with its cause, and not every turn.
      rmSync(this.#path);
    }
  }
}
