import { encodingOf, withoutBom } from '../workspace/files/encoding.js';

/** Throws if the bytes are not text. */
export async function decodeText(name: string, bytes: Buffer): Promise<string> {
  return withoutBom((await encodingOf(name, bytes)).decode(bytes));
}
