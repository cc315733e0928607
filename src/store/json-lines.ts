import { isObject, parseJson } from '../models/json.js';

export const NEWLINE = 0x0a;

/** The objects in a file of JSON lines. A line that a crash cut short is passed over. */
export function parseJsonLines<Line>(bytes: Buffer): Line[] {
  const lines: Line[] = [];
  // Line by line, as a whole file may be longer than a string can be.
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline === -1 ? bytes.length : newline;
    const line = parseJson(bytes.toString('utf8', start, end).trim());
    if (isObject(line)) lines.push(line as Line);
    start = end + 1;
  }
  return lines;
}
