import type { FileHandle } from 'node:fs/promises';
import * as z from 'zod';

const MAX_HEADER_BYTES = 100_000_000;

const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

export interface StoredTensor {
  name: string;
  type: string;
  shape: number[];
  read(): Promise<Buffer>;
}

async function readExactly(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  if (bytesRead !== length) throw new Error('The weights file ends too soon.');
  return buffer;
}

/** A safetensors file is the length of a JSON header in 8 bytes, that header, and the data. */
export async function listTensors(file: FileHandle): Promise<StoredTensor[]> {
  const headerBytes = Number((await readExactly(file, 0, 8)).readBigUInt64LE());
  if (headerBytes > MAX_HEADER_BYTES) throw new Error('The weights file is not in the safetensors format.');
  const { __metadata__, ...entries } = JSON.parse((await readExactly(file, 8, headerBytes)).toString());
  return Object.entries(entries).map(([name, entry]) => {
    const { dtype, shape, data_offsets: span } = entrySchema.parse(entry);
    return { name, type: dtype, shape, read: () => readExactly(file, 8 + headerBytes + span[0], span[1] - span[0]) };
  });
}
