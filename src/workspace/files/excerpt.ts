import type { Excerpt, LineRange } from './files.js';

/** What ends this text's lines. A lone CR counts only where there is no LF, so line numbers agree with search's. */
export function lineBreakOf(text: string): '\n' | '\r' {
  return !text.includes('\n') && text.includes('\r') ? '\r' : '\n';
}

/** Picks a range of lines out of text that arrives in pieces, and keeps nothing else. */
export class ExcerptBuilder {
  private readonly lines: string[] = [];
  private ending: Excerpt['ending'] = 'end';
  private lineBreak: string | undefined;
  private skipped = 0;
  private chars = 0;
  /** The line in progress. Undefined between lines. */
  private line: string | undefined;

  constructor(private readonly range: LineRange) {}

  /** Returns false once no more text is needed. */
  add(piece: string): boolean {
    this.lineBreak ??= lineBreakOf(piece);
    for (let start = 0; start < piece.length; ) {
      const found = piece.indexOf(this.lineBreak, start);
      const end = found < 0 ? piece.length : found;
      if (this.skipped < this.range.offset) this.line = '';
      else if (!this.extendLine(piece.slice(start, end))) return false;
      if (found >= 0) this.endLine();
      start = end + 1;
    }
    return true;
  }

  finish(): Excerpt {
    if (this.ending === 'end') this.endLine();
    return { offset: this.skipped, lines: this.lines, ending: this.ending };
  }

  private extendLine(part: string): boolean {
    const { limit, maxChars } = this.range;
    this.line = (this.line ?? '') + part;
    if (this.lines.length < limit && this.chars + this.line.length <= maxChars) return true;
    this.ending = this.lines.length === 0 ? 'clipped' : 'more';
    if (this.ending === 'clipped') this.lines.push(this.line.slice(0, maxChars));
    return false;
  }

  private endLine(): void {
    if (this.line === undefined) return;
    if (this.skipped < this.range.offset) this.skipped++;
    else {
      this.lines.push(this.line.endsWith('\r') ? this.line.slice(0, -1) : this.line);
      this.chars += this.line.length + 1;
    }
    this.line = undefined;
  }
}

export function excerptOf(text: string, range: LineRange): Excerpt {
  const builder = new ExcerptBuilder(range);
  builder.add(text);
  return builder.finish();
}
