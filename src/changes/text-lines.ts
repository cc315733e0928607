const BATCH_LINES = 65_536;

/**
 * A text's lines, each cut out only when it is asked for, as a file can have millions. The last line has no end, and
 * is empty if the text closes with a line end.
 */
export class TextLines {
  readonly length: number;
  /** One more than there are lines. */
  readonly #starts: Uint32Array;

  /** `lineBreak` is LF, or CR in a text that has no LF. */
  constructor(
    readonly text: string,
    private readonly lineBreak = '\n',
  ) {
    this.length = countOf(lineBreak, text) + 1;
    this.#starts = new Uint32Array(this.length + 1).fill(text.length, -1);
    const code = lineBreak.charCodeAt(0);
    for (let at = 0, line = 1; line < this.length; at++)
      if (text.charCodeAt(at) === code) this.#starts[line++] = at + 1;
  }

  startOf(index: number): number {
    return this.#starts[index] ?? this.text.length;
  }

  /** Undefined for the last line. */
  endOf(index: number): string | undefined {
    if (index < 0 || index >= this.length - 1) return undefined;
    return this.lineBreak === '\n' && this.text[this.startOf(index + 1) - 2] === '\r' ? '\r\n' : this.lineBreak;
  }

  /** Without its end. */
  at(index: number): string {
    return this.text.slice(this.startOf(index), this.startOf(index + 1) - (this.endOf(index)?.length ?? 0));
  }

  slice(from: number, to: number): string[] {
    const lines: string[] = [];
    for (let index = from; index < Math.min(to, this.length); index++) lines.push(this.at(index));
    return lines;
  }

  /** The lines with LF between them. */
  join(adapt?: (line: string) => string): string {
    if (!adapt && !this.text.includes('\r')) return this.text;
    const batches: string[] = [];
    for (let from = 0; from < this.length; from += BATCH_LINES) {
      const lines = this.slice(from, from + BATCH_LINES);
      batches.push((adapt ? lines.map(adapt) : lines).join('\n'));
    }
    return batches.join('\n');
  }
}

export function countOf(char: string, text: string): number {
  const code = char.charCodeAt(0);
  let count = 0;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) === code) count++;
  return count;
}
