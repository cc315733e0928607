import type { Readable } from 'node:stream';
import { exactJson, parseExactJson } from '../models/exact-json.js';

// Some line readers split at U+2028 and U+2029, and a terminal acts on C1 controls. JSON.stringify leaves them raw.
const UNSAFE = /[\u007f-\u009f\u2028\u2029]/g;

export function jsonLine(value: unknown): string {
  return `${exactJson(value).replace(UNSAFE, escaped)}\n`;
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Undefined unless the line is a JSON object with a `type`. */
export function parseJsonLine(line: string): { type: string } | undefined {
  try {
    const value = parseExactJson(line.trim()) as { type: string } | null;
    return typeof value?.type === 'string' ? value : undefined;
  } catch {
    return undefined;
  }
}

interface LineLimit {
  chars: number;
  /** Nothing more is read after it. */
  onPassed(): void;
}

/** Splits at line feeds alone. Newer versions of readline also split at U+2028 and U+2029, which JSON may hold raw. */
export function readLines(input: Readable, onLine: (line: string) => void, limit?: LineLimit): void {
  let unfinished = '';
  input.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) onLine(line.replace(/\r$/, ''));
    if (!limit || unfinished.length <= limit.chars) return;
    input.destroy();
    limit.onPassed();
  });
  input.on('end', () => {
    if (unfinished) onLine(unfinished);
  });
}
