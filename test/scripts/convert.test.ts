import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import { expect, test } from 'vitest';
import { convertLlama } from '../../scripts/provision/convert/llama.js';
import { scratchFolder } from '../support/scratch.js';
import { safetensors, tinyLlama } from './support.js';

async function convert(files) {
  const folder = scratchFolder(files);
  const path = join(folder, 'tiny.gguf');
  await convertLlama(folder, path);
  return { ...(await gguf(path, { allowLocalFile: true })), bytes: readFileSync(path) };
}

test('another GGUF reader finds the sizes and the vocabulary', async () => {
  expect((await convert(tinyLlama())).metadata).toMatchObject({
    'general.architecture': 'llama',
    'llama.attention.head_count_kv': 1,
    'llama.attention.layer_norm_rms_epsilon': 0.5,
    'llama.rope.dimension_count': 4,
    'llama.rope.freq_base': 130000,
    'tokenizer.ggml.tokens': ['<|end|>', 'Ġa', '7'],
    'tokenizer.ggml.token_type': [3, 1, 1],
    'tokenizer.ggml.merges': ['Ġ a'],
    'tokenizer.ggml.add_bos_token': false,
  });
});

test('SmolLM3 comes in shards, with added tokens past its vocabulary and merges as pairs', async () => {
  const { 'model.safetensors': first, ...files } = tinyLlama({ config: { model_type: 'smollm3' } });
  const second = safetensors({ 'model.norm.weight': [8] });
  const tokenizer = JSON.stringify({
    added_tokens: [
      { id: 1, content: '<think>', special: false },
      { id: 2, content: '<|end|>', special: true },
    ],
    model: { type: 'BPE', vocab: { a: 0 }, merges: [['a', 'a']] },
  });
  const shards = { 'model-1.safetensors': first, 'model-2.safetensors': second };
  const { metadata, tensorInfos } = await convert({ ...files, ...shards, 'tokenizer.json': tokenizer });
  expect(metadata).toMatchObject({
    'general.architecture': 'smollm3',
    'smollm3.block_count': 1,
    'tokenizer.ggml.pre': 'smaug-bpe',
    'tokenizer.ggml.tokens': ['a', '<think>', '<|end|>'],
    'tokenizer.ggml.token_type': [1, 4, 3],
    'tokenizer.ggml.merges': ['a a'],
  });
  expect(tensorInfos.map(({ name }) => name).slice(-2)).toEqual(['blk.0.attn_v.weight', 'output_norm.weight']);
});

test('query and key rows are paired within each head, norms are widened, and the rest is kept', async () => {
  const { tensorInfos, tensorDataOffset, bytes } = await convert(tinyLlama());
  const found = tensorInfos.map(({ name, shape, dtype, offset }) => {
    const start = Number(tensorDataOffset + offset);
    const [columns, rows] = (shape.length === 1 ? [1n, ...shape] : shape).map(Number);
    const valueAt = (at) =>
      dtype === GGMLQuantizationType.F32
        ? bytes.readFloatLE(start + at * 4)
        : Buffer.of(0, 0, ...bytes.subarray(start + at * 2, start + at * 2 + 2)).readFloatLE();
    const lastOfEachRow = Array.from({ length: rows }, (_, row) => valueAt((row + 1) * columns - 1));
    return [name, GGMLQuantizationType[dtype], start % 32, lastOfEachRow];
  });
  expect(found).toEqual([
    ['token_embd.weight', 'BF16', 0, [1, 2, 3]],
    ['blk.0.attn_norm.weight', 'F32', 0, [1, 2, 3, 4, 5, 6, 7]],
    ['blk.0.attn_q.weight', 'BF16', 0, [1, 3, 2, 4, 5, 7, 6, 8]],
    ['blk.0.attn_k.weight', 'BF16', 0, [1, 3, 2, 4]],
    ['blk.0.attn_v.weight', 'BF16', 0, [1, 2, 3, 4]],
  ]);
});

test.each([
  ['another architecture', tinyLlama({ config: { model_type: 'qwen2' } }), /model_type/],
  ['scaled positions', tinyLlama({ config: { rope_scaling: { factor: 2 } } }), /rope_scaling/],
  ['an unknown tensor', tinyLlama({ shapes: { 'model.layers.0.self_attn.q_proj.bias': [8] } }), /q_proj\.bias/],
  [
    'cut weights',
    { ...tinyLlama(), 'model.safetensors': tinyLlama()['model.safetensors'].subarray(0, -2) },
    /too soon/,
  ],
])('refuses %s', async (_, files, message) => {
  await expect(convert(files)).rejects.toThrow(message);
});
