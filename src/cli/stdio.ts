import { oneLine, visibleText } from '../protocol/visible-text.js';
import { encodingOf, withoutBom } from '../workspace/files/encoding.js';

// Controls but for tab and line feed, and the marks that reorder text. Joiners stay, as emoji and scripts need them.
const ACTIVE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Says something to the person, on stderr. */
export function tell(text: string): void {
  process.stderr.write(`deckhand: ${visibleText(text)}\n`);
}

/** One line of a listing, on stdout. */
export function print(line: string): void {
  process.stdout.write(`${oneLine(line)}\n`);
}

/** Prose that can do nothing to a terminal but show. */
export function inertText(text: string): string {
  return text.replaceAll('\r', '').replace(ACTIVE, visibleText);
}

/** Throws if the bytes are not text. */
export async function decodeText(name: string, bytes: Buffer): Promise<string> {
  return withoutBom((await encodingOf(name, bytes)).decode(bytes));
}
