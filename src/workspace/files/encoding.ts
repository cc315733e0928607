import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';

/** How a file spells its text. The functions neither add nor drop a BOM. */
export interface Encoding {
  name: string;
  bomLength: number;
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
  decoder(): { write(bytes: Buffer): string; end(): string | undefined };
}

export const UTF8: Encoding = {
  name: 'UTF-8',
  bomLength: 0,
  decode: (bytes) => bytes.toString(),
  encode: (text) => Buffer.from(text),
  decoder: () => new StringDecoder(),
};

// UTF-32LE comes first because its mark starts with that of UTF-16LE.
const BOMS = {
  'UTF-8': 'efbbbf',
  'UTF-32LE': 'fffe0000',
  'UTF-32BE': '0000feff',
  'UTF-16LE': 'fffe',
  'UTF-16BE': 'feff',
};
const SAMPLE_BYTES = 8000;
const SEARCHED_BYTES = 2 ** 20;
const LEAD_IN_BYTES = 80;
const WESTERN = 'windows-1252';
const FEW_ACCENTS = 8;

export function withoutBom(text: string): string {
  return text.replace(/^\ufeff/, '');
}

/** Git's rule: a NUL near the start. */
export function looksBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, SAMPLE_BYTES).includes(0);
}

/** Throws if the bytes are not text. */
export async function encodingOf(path: string, bytes: Buffer): Promise<Encoding> {
  const start = bytes.toString('hex', 0, 4);
  for (const [name, bom] of Object.entries(BOMS)) {
    if (start.startsWith(bom)) return { ...(await encodingNamed(name)), bomLength: bom.length / 2 };
  }
  if (looksBinary(bytes)) {
    throw new Error(`${path} is binary (or UTF-16 without a BOM). Only text files can be read or changed.`);
  }
  if (isUtf8(bytes)) return UTF8;
  return encodingNamed(await guessedName(bytes));
}

/** For bytes that are not valid UTF-8. Left to chardet, a stray byte or a few accents get an arbitrary answer. */
async function guessedName(bytes: Buffer): Promise<string> {
  // ASCII says nothing of the encoding, so only the other lines are looked at.
  const from = Math.max(bytes.findIndex((byte) => byte > 0x7f) - LEAD_IN_BYTES, 0);
  const lines = bytes.toString('latin1', from, from + SEARCHED_BYTES).split('\n');
  const sample = lines
    .filter((line) => /[\x80-\xff]/.test(line))
    .join('\n')
    .slice(0, SAMPLE_BYTES);
  const asUtf8 =
    Buffer.from(sample, 'latin1')
      .toString()
      .match(/\P{ASCII}/gu) ?? [];
  if (asUtf8.filter((char) => char === '\ufffd').length * 2 <= asUtf8.length) return UTF8.name;
  const runs = sample.match(/[\x80-\xff]+/g) ?? [];
  if (runs.length <= FEW_ACCENTS && runs.every(({ length }) => length <= 2)) return WESTERN;
  const { default: chardet } = await import('chardet');
  const guesses = chardet.analyse(Buffer.from(sample, 'latin1'));
  return guesses.find(({ name }) => !name.startsWith('UTF-'))?.name ?? WESTERN;
}

async function encodingNamed(name: string): Promise<Encoding> {
  if (name === UTF8.name) return UTF8;
  const { default: iconv } = await import('iconv-lite');
  // chardet answers ASCII when it has no guess. The web's standard reads both labels as Windows-1252.
  if (name === 'ASCII' || name === 'ISO-8859-1' || !iconv.encodingExists(name)) return encodingNamed(WESTERN);
  return {
    name,
    bomLength: 0,
    decode: (bytes) => iconv.decode(bytes, name, { stripBOM: false }),
    encode: (text) => Buffer.from(iconv.encode(text, name, { addBOM: false })),
    decoder: () => iconv.getDecoder(name, { stripBOM: false }),
  };
}

/** An edit can tip the guess, or leave only ASCII. So a file keeps its encoding while it holds what was written. */
export class Encodings {
  private readonly written = new Map<string, { digest: string; encoding: Encoding }>();

  async of(path: string, bytes: Buffer): Promise<Encoding> {
    const known = this.written.get(path);
    return known && known.digest === digestOf(bytes) ? known.encoding : encodingOf(path, bytes);
  }

  remember(path: string, bytes: Buffer, encoding: Encoding): void {
    if (encoding === UTF8 && isUtf8(bytes)) this.written.delete(path);
    else this.written.set(path, { digest: digestOf(bytes), encoding });
  }
}

function digestOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('base64');
}
