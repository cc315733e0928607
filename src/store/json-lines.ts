import { isObject, parseJson } from '../models/json.js';

export const NEWLINE = 0x0a;

/** The objects in a file of JSON lines. A line that a crash cut short is passed over. */
export function parseJsonLines<Line>(bytes: Buffer): Line[] {
  return splitLines(bytes)
    .map((line) => parseJson(line.toString().trim()))
    .filter(isObject) as Line[];
}

/** As bytes, since a whole file may be longer than a string can be. */
export function splitLines(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline === -1 ? bytes.length : newline;
    lines.push(bytes.subarray(start, end));
    start = end + 1;
  }
  return lines;
}
