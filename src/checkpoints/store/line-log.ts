import { appendFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { parseJsonLines } from '../../store/json-lines.js';

/** A private file of JSON lines that only grows. */
export class LineLog<Line> {
  #known = '';

  constructor(readonly path: string) {}

  /** Someone else has written to it, or removed it, since it was last read or written here. */
  get stale(): boolean {
    return this.#stamp() !== this.#known;
  }

  read(): Line[] {
    this.#known = this.#stamp();
    return existsSync(this.path) ? parseJsonLines(readFileSync(this.path)) : [];
  }

  append(lines: readonly Line[], { flush = false } = {}): void {
    if (lines.length === 0) return;
    // The line break comes first, to end a line that was cut short.
    appendFileSync(this.path, lines.map((line) => `\n${JSON.stringify(line)}`).join(''), { mode: 0o600, flush });
    this.#known = this.#stamp();
  }

  #stamp(): string {
    const stats = existsSync(this.path) && statSync(this.path);
    return stats ? `${stats.size} ${stats.mtimeMs}` : '';
  }
}
