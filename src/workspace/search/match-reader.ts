import { cutNear } from '../cut-text.js';

export interface MatchedLine {
  /** From the search's root. */
  route: string;
  /** One-based. */
  line: number;
  /** A long line is cut around its first match, with `…` at each cut. */
  text: string;
}

/** The flags that give the output which `MatchReader` reads. */
export const MATCH_FORMAT = ['--with-filename', '--line-number', '--column', '--field-match-separator=\\x00'];

const LINE_CHARS = 300;
const CHARS_BEFORE_MATCH = 100;
/** Enough on each side of a match for those characters. */
const WINDOW_BYTES = 4 * LINE_CHARS + 4;

// The column is absent for an empty match at the end of a file.
const HEADER = /^(?:\.\/|<stdin>)([^\0]*)\0(\d+)\0(?:(\d+)\0)?/;
const BINARY_NOTICE = /^\.\/([^\0]*): binary file matches[^\0]*$/;

/**
 * Reads ripgrep's matches from text with one character for each byte, keeping only a window of each line.
 * Its JSON form would hold the whole line, and a record for every match in it.
 */
export class MatchReader {
  /** The routes of the files that match but hold a NUL. */
  readonly binaries: string[] = [];
  private record = '';
  /** Bytes dropped from the start of the present line. */
  private dropped = 0;

  read(chunk: string): MatchedLine[] {
    const matches: MatchedLine[] = [];
    const pieces = chunk.split('\n');
    const rest = pieces.pop() ?? '';
    for (const piece of pieces) {
      this.record += piece;
      const header = HEADER.exec(this.record);
      const binary = header ? undefined : BINARY_NOTICE.exec(this.record)?.[1];
      if (header) matches.push(this.toMatch(header));
      else if (binary) this.binaries.push(decode(binary));
      else {
        // The line end was part of a file's name.
        this.record += '\n';
        continue;
      }
      this.record = '';
      this.dropped = 0;
    }
    this.record += rest;
    this.shrink();
    return matches;
  }

  private matchOffset(header: RegExpExecArray): number {
    return Number(header[3] ?? 1) - 1 - this.dropped;
  }

  private shrink(): void {
    const header = this.record.length > 8 * WINDOW_BYTES && HEADER.exec(this.record);
    if (!header) return;
    const body = this.record.slice(header[0].length);
    const offset = this.matchOffset(header);
    const start = Math.max(Math.min(offset, body.length) - WINDOW_BYTES, 0);
    this.record = header[0] + body.slice(start, offset + WINDOW_BYTES);
    this.dropped += start;
  }

  private toMatch(header: RegExpExecArray): MatchedLine {
    const body = this.record.slice(header[0].length).replace(/\r$/, '');
    const offset = this.matchOffset(header);
    const before = decode(body.slice(Math.max(offset - WINDOW_BYTES, 0), offset));
    const after = decode(body.slice(offset, offset + WINDOW_BYTES));
    return { route: decode(header[1] ?? ''), line: Number(header[2]), text: excerpt(before + after, before.length) };
  }
}

function decode(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}

function excerpt(line: string, matchStart: number): string {
  if (line.length <= LINE_CHARS) return line;
  const from = Math.max(matchStart - CHARS_BEFORE_MATCH, 0);
  const [start, end] = [cutNear(line, from, 'later'), cutNear(line, from + LINE_CHARS, 'earlier')];
  if (start >= end) return '…';
  return `${start > 0 ? '…' : ''}${line.slice(start, end)}${end < line.length ? '…' : ''}`;
}
