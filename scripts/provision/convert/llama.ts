import { type FileHandle, open, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { type Value, writeGguf } from './gguf.js';
import { convertTensor } from './llama-tensors.js';
import { listTensors } from './safetensors.js';

const TOKEN_TYPES = { normal: 1, control: 3, userDefined: 4 };
/** llama.cpp's name for the way in which each kind of model splits text. */
const PRE_TOKENIZERS = { llama: 'smollm', smollm3: 'smaug-bpe' };

const configSchema = z.object({
  model_type: z.enum(['llama', 'smollm3']),
  rope_scaling: z.null().optional(),
  rope_theta: z.number(),
  rms_norm_eps: z.number(),
  hidden_size: z.int(),
  intermediate_size: z.int(),
  max_position_embeddings: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  num_key_value_heads: z.int(),
  bos_token_id: z.int(),
  eos_token_id: z.int(),
});

const tokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: z.int(), content: z.string(), special: z.boolean() })),
  model: z.object({
    type: z.literal('BPE'),
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.string(), z.array(z.string())])),
  }),
});

async function readJson<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(JSON.parse(await readFile(path, 'utf8')));
  if (!parsed.success) throw new Error(`${path} cannot be converted:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

function vocabulary({ added_tokens, model }: z.infer<typeof tokenizerSchema>): Record<string, Value> {
  const tokens: { text: string; type: number }[] = [];
  for (const [text, id] of Object.entries(model.vocab)) tokens[id] = { text, type: TOKEN_TYPES.normal };
  for (const { id, content, special } of added_tokens) {
    tokens[id] = { text: content, type: special ? TOKEN_TYPES.control : TOKEN_TYPES.userDefined };
  }
  return {
    'tokenizer.ggml.model': { string: 'gpt2' },
    'tokenizer.ggml.tokens': { strings: tokens.map(({ text }) => text) },
    'tokenizer.ggml.token_type': { int32s: tokens.map(({ type }) => type) },
    'tokenizer.ggml.merges': { strings: model.merges.map((pair) => [pair].flat().join(' ')) },
    'tokenizer.ggml.add_bos_token': { bool: false },
  };
}

/**
 * Writes SmolLM2 or SmolLM3, which are built as Llama is, as unquantised GGUF, from config.json, tokenizer.json and
 * the safetensors files in `folder`. llama.cpp's own converter would need Python and PyTorch.
 */
export async function convertLlama(folder: string, target: string): Promise<void> {
  const config = await readJson(join(folder, 'config.json'), configSchema);
  const architecture = config.model_type;
  const headSize = config.hidden_size / config.num_attention_heads;
  const metadata: Record<string, Value> = {
    'general.architecture': { string: architecture },
    [`${architecture}.block_count`]: { uint32: config.num_hidden_layers },
    [`${architecture}.context_length`]: { uint32: config.max_position_embeddings },
    [`${architecture}.embedding_length`]: { uint32: config.hidden_size },
    [`${architecture}.feed_forward_length`]: { uint32: config.intermediate_size },
    [`${architecture}.attention.head_count`]: { uint32: config.num_attention_heads },
    [`${architecture}.attention.head_count_kv`]: { uint32: config.num_key_value_heads },
    [`${architecture}.attention.layer_norm_rms_epsilon`]: { float32: config.rms_norm_eps },
    [`${architecture}.rope.dimension_count`]: { uint32: headSize },
    [`${architecture}.rope.freq_base`]: { float32: config.rope_theta },
    'tokenizer.ggml.pre': { string: PRE_TOKENIZERS[architecture] },
    'tokenizer.ggml.bos_token_id': { uint32: config.bos_token_id },
    'tokenizer.ggml.eos_token_id': { uint32: config.eos_token_id },
    ...vocabulary(await readJson(join(folder, 'tokenizer.json'), tokenizerSchema)),
  };
  const shards: FileHandle[] = [];
  try {
    for (const name of (await readdir(folder)).sort()) {
      if (name.endsWith('.safetensors')) shards.push(await open(join(folder, name)));
    }
    const tensors = (await Promise.all(shards.map(listTensors)))
      .flat()
      .map((stored) => convertTensor(stored, headSize));
    await writeGguf(target, metadata, tensors);
  } finally {
    await Promise.all(shards.map((shard) => shard.close()));
  }
}
