import { hash } from 'node:crypto';
import { excerptOf } from '../../workspace/files/excerpt.js';
import type { Excerpt } from '../../workspace/files/files.js';

interface Passage {
  offset: number;
  count: number;
  digest: string;
}

/** The lines that the model has read or written, so that it never replaces a line that it has not seen. */
export class SeenFiles {
  private readonly passages = new Map<string, Passage[]>();

  recordExcerpt(path: string, { offset, lines }: Excerpt): void {
    const passage = { offset, count: lines.length, digest: digestOf(lines) };
    const others = (this.passages.get(path) ?? []).filter(
      (other) => other.offset < offset || other.offset + other.count > offset + passage.count,
    );
    this.passages.set(
      path,
      [...others, passage].sort((a, b) => a.offset - b.offset),
    );
  }

  recordWhole(path: string, text: string): void {
    this.passages.delete(path);
    this.recordExcerpt(path, wholeOf(text));
  }

  /** The first line of `text`, zero-based, from which the model would have to read. Undefined if it knows them all. */
  firstUnseenLine(path: string, text: string): number | undefined {
    const passages = this.passages.get(path) ?? [];
    const limit = passages.reduce((most, { offset, count }) => Math.max(most, offset + count), 0) + 1;
    const { lines } = excerptOf(text, { offset: 0, limit, maxChars: Infinity });
    let known = 0;
    for (const { offset, count, digest } of passages) {
      if (offset <= known && digest === digestOf(lines.slice(offset, offset + count))) {
        known = Math.max(known, offset + count);
      }
    }
    return known < lines.length ? known : undefined;
  }

  has(path: string): boolean {
    return this.passages.has(path);
  }

  clear(): void {
    this.passages.clear();
  }
}

function wholeOf(text: string): Excerpt {
  return excerptOf(text, { offset: 0, limit: Infinity, maxChars: Infinity });
}

function digestOf(lines: string[]): string {
  return hash('sha256', lines.join('\n'), 'base64');
}
