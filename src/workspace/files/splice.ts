import { commonEnds } from './common-ends.js';
import { type Encoding, isWide, looksBinary } from './encoding.js';

const UNDECODABLE = '\ufffd';
const MAX_CHARACTER_BYTES = 4;
/** Working out which bytes a character stands for is slow. */
const MAX_RESPELLED = 200_000;
const STRIDE = 256;

/** The bytes of a file that held `original` once it holds `text`. Text that stays keeps the bytes that it had. */
export function splice(path: string, original: Buffer, encoding: Encoding, text: string): Buffer {
  const body = original.subarray(encoding.bomLength);
  const before = encoding.decode(body);
  const isLossless = encoding.encode(before).equals(body);
  if (encoding.isDoubtful) refuseNewCharacters(path, before, text, encoding);
  const bytes = isLossless ? encoding.encode(text) : respell(path, body, before, text, encoding);
  if (bytes === undefined || encoding.decode(bytes) !== text) {
    throw new Error(`${path} was not changed: ${whyUnwritable(text, encoding)}`);
  }
  if (encoding.bomLength > 0) return Buffer.concat([original.subarray(0, encoding.bomLength), bytes]);
  if (isWide(encoding) ? text.includes('\0') : looksBinary(bytes))
    throw new Error(`${path} was not changed: a NUL character would make it binary. Escape it.`);
  return bytes;
}

/** The bytes of a character that the file already has are right even if the guess is wrong. */
function refuseNewCharacters(path: string, before: string, text: string, { name }: Encoding): void {
  const known = new Set(before);
  const fresh = [...new Set(text)].find((char) => char > '\x7f' && !known.has(char));
  if (fresh === undefined) return;
  throw new Error(
    `${path} was not changed: its encoding is in doubt (${name} is a guess), so ${JSON.stringify(fresh)} could get the wrong bytes. Use an escape, or ask the user to name its charset in .editorconfig or to reopen it in the editor with its encoding.`,
  );
}

function whyUnwritable(text: string, { name, encode, decode }: Encoding): string {
  const misfit = [...new Set(text)].find((char) => char !== UNDECODABLE && decode(encode(char)) !== char);
  return misfit === undefined
    ? `bytes that are not valid ${name} (shown as ${UNDECODABLE}) would be damaged. Edit only the text around them.`
    : `its encoding, ${name}, cannot hold ${JSON.stringify(misfit)}. Use an escape or another character.`;
}

/**
 * For a file that decoding and encoding would not give back: it has invalid bytes, or two spellings of a character.
 * The unchanged ends are copied. Between them, each character is spelled as it was there.
 */
function respell(path: string, body: Buffer, before: string, after: string, encoding: Encoding): Buffer | undefined {
  let { head, tail } = commonEnds(before, after);
  if (/[\ud800-\udbff]/.test(before.charAt(head - 1))) head--;
  if (/[\udc00-\udfff]/.test(before.charAt(before.length - tail))) tail--;

  const reader = new SpellingReader(path, body, before, encoding);
  reader.skipTo(head);
  const start = reader.position;
  const spellings = new Map<string, Buffer[]>();
  while (reader.index < before.length - tail) {
    const from = reader.position;
    const char = reader.next();
    if (char < '\x80') continue;
    reader.spend();
    const known = spellings.get(char) ?? [];
    known.push(body.subarray(from, reader.position));
    spellings.set(char, known);
  }

  const parts = after.slice(head, after.length - tail).split(/(\P{ASCII})/u);
  const counts = new Map<string, number>();
  for (const part of parts) if (spellings.has(part)) counts.set(part, (counts.get(part) ?? 0) + 1);
  for (const [char, count] of counts) {
    const known = spellings.get(char) ?? [];
    // Some were added or removed, and nothing says which bytes the others stand for.
    if (count !== known.length && new Set(known.map((bytes) => bytes.toString('hex'))).size > 1) return undefined;
    known.reverse();
  }
  const middle = parts.map((part) => {
    const known = spellings.get(part) ?? [];
    return (known.length > 1 ? known.pop() : known[0]) ?? encoding.encode(part);
  });
  return Buffer.concat([body.subarray(0, start), ...middle, body.subarray(reader.position)]);
}

/** Walks a text and the bytes that it was decoded from, in step. */
class SpellingReader {
  index = 0;
  position = 0;
  private spent = 0;
  private readonly usual = new Map<string, Buffer>();

  constructor(
    private readonly path: string,
    private readonly bytes: Buffer,
    private readonly text: string,
    private readonly encoding: Encoding,
  ) {}

  spend(): void {
    if (++this.spent <= MAX_RESPELLED) return;
    throw new Error(
      `${this.path} was not changed: it has bytes that are not valid ${this.encoding.name}, and over ${MAX_RESPELLED} characters would have to be checked. Use a shell command.`,
    );
  }

  skipTo(index: number): void {
    while (this.index < index) {
      const stretch = this.text.slice(this.index, Math.min(index, this.index + STRIDE)).replace(/[\ud800-\udbff]$/, '');
      const [end, usual] = [this.index + stretch.length, this.encoding.encode(stretch)];
      if (
        !stretch.includes(UNDECODABLE) &&
        usual.equals(this.bytes.subarray(this.position, this.position + usual.length))
      ) {
        this.index = end;
        this.position += usual.length;
      }
      if (stretch === '') this.next();
      while (this.index < end) this.next();
    }
  }

  next(): string {
    const char = String.fromCodePoint(this.text.codePointAt(this.index) ?? 0);
    this.index += char.length;
    let usual = this.usual.get(char);
    if (usual === undefined) {
      usual = this.encoding.encode(char);
      this.usual.set(char, usual);
    }
    const isUsual = char !== UNDECODABLE && usual.every((byte, at) => byte === this.bytes[this.position + at]);
    this.position += isUsual ? usual.length : this.measure(char);
    return char;
  }

  /** The longest run of bytes that decodes to `char` and leaves the text that follows it. */
  private measure(char: string): number {
    this.spend();
    const decode = (from: number, length: number): string =>
      this.encoding.decode(this.bytes.subarray(from, from + length));
    const following = this.text.slice(this.index, this.index + 2);
    let length = Math.min(MAX_CHARACTER_BYTES, this.bytes.length - this.position);
    for (; length > 1; length--) {
      if (decode(this.position, length) !== char) continue;
      if (decode(this.position + length, 3 * MAX_CHARACTER_BYTES).startsWith(following)) break;
    }
    return length;
  }
}
