import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';

const VERSION = 3;
const ALIGNMENT = 32;
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPES = { F32: { id: 0, bytes: 4 }, BF16: { id: 30, bytes: 2 } };

export type Value =
  | { uint32: number }
  | { float32: number }
  | { bool: boolean }
  | { string: string }
  | { strings: string[] }
  | { int32s: number[] };

export interface Tensor {
  name: string;
  type: keyof typeof TENSOR_TYPES;
  /** Outermost first, as PyTorch has it. */
  shape: number[];
  read(): Promise<Buffer>;
}

function encoded(length: number, write: (bytes: Buffer) => void): Buffer {
  const bytes = Buffer.alloc(length);
  write(bytes);
  return bytes;
}

const u32 = (value: number): Buffer => encoded(4, (bytes) => bytes.writeUInt32LE(value));
const i32 = (value: number): Buffer => encoded(4, (bytes) => bytes.writeInt32LE(value));
const f32 = (value: number): Buffer => encoded(4, (bytes) => bytes.writeFloatLE(value));
const u64 = (value: number): Buffer => encoded(8, (bytes) => bytes.writeBigUInt64LE(BigInt(value)));
const text = (value: string): Buffer => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const list = (type: number, items: Buffer[]): Buffer[] => [
  u32(VALUE_TYPES.array),
  u32(type),
  u64(items.length),
  ...items,
];
const aligned = (length: number): number => Math.ceil(length / ALIGNMENT) * ALIGNMENT;
const padding = (length: number): Buffer => Buffer.alloc(aligned(length) - length);

function encodeValue(value: Value): Buffer[] {
  if ('uint32' in value) return [u32(VALUE_TYPES.uint32), u32(value.uint32)];
  if ('float32' in value) return [u32(VALUE_TYPES.float32), f32(value.float32)];
  if ('bool' in value) return [u32(VALUE_TYPES.bool), Buffer.of(Number(value.bool))];
  if ('string' in value) return [u32(VALUE_TYPES.string), text(value.string)];
  if ('strings' in value) return list(VALUE_TYPES.string, value.strings.map(text));
  return list(VALUE_TYPES.int32, value.int32s.map(i32));
}

function encodeHeader(metadata: Record<string, Value>, tensors: Tensor[]): Buffer {
  const pairs = Object.entries(metadata);
  let offset = 0;
  const index = tensors.flatMap(({ name, type, shape }) => {
    const { id, bytes } = TENSOR_TYPES[type];
    const entry = [text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(id), u64(offset)];
    offset += aligned(shape.reduce((product, size) => product * size, bytes));
    return entry;
  });
  return Buffer.concat([
    Buffer.from('GGUF'),
    u32(VERSION),
    u64(tensors.length),
    u64(pairs.length),
    ...pairs.flatMap(([key, value]) => [text(key), ...encodeValue(value)]),
    ...index,
  ]);
}

/** Reads each tensor only as it is written, so memory does not grow with the model. */
export async function writeGguf(path: string, metadata: Record<string, Value>, tensors: Tensor[]): Promise<void> {
  await pipeline(async function* () {
    const header = encodeHeader(metadata, tensors);
    yield* [header, padding(header.length)];
    for (const tensor of tensors) {
      const data = await tensor.read();
      yield* [data, padding(data.length)];
    }
  }, createWriteStream(path));
}
