import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Journal } from '../store/journal.js';
import { clearLeftovers } from '../workspace/files/leftovers.js';

/** A file beside the journal that says, while a write lasts, where a crash would leave something behind. */
export class WriteMarker {
  readonly #path: string;

  constructor(journal: Journal) {
    this.#path = `${journal.path}.writing`;
  }

  async during<Result>(paths: readonly string[], write: () => Promise<Result>): Promise<Result> {
    if (paths.length === 0) return write();
    const folders = new Set(paths.map((path) => dirname(path)));
    writeFileSync(this.#path, [process.pid, ...folders].join('\0'), { mode: 0o600 });
    try {
      return await write();
    } finally {
      rmSync(this.#path, { force: true });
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
