import type { Tensor } from './gguf.js';
import type { StoredTensor } from './safetensors.js';

const MODEL_PARTS = new Map([
  ['model.embed_tokens.weight', 'token_embd.weight'],
  ['model.norm.weight', 'output_norm.weight'],
  ['lm_head.weight', 'output.weight'],
]);

const LAYER_PARTS = new Map([
  ['input_layernorm', 'attn_norm'],
  ['self_attn.q_proj', 'attn_q'],
  ['self_attn.k_proj', 'attn_k'],
  ['self_attn.v_proj', 'attn_v'],
  ['self_attn.o_proj', 'attn_output'],
  ['post_attention_layernorm', 'ffn_norm'],
  ['mlp.gate_proj', 'ffn_gate'],
  ['mlp.up_proj', 'ffn_up'],
  ['mlp.down_proj', 'ffn_down'],
]);

function ggufName(name: string): string {
  const [, layer, part = ''] = /^model\.layers\.(\d+)\.(.+)\.weight$/.exec(name) ?? [];
  const known = LAYER_PARTS.has(part) ? `blk.${layer}.${LAYER_PARTS.get(part)}.weight` : MODEL_PARTS.get(name);
  if (!known) throw new Error(`${name} is no part of a plain Llama model.`);
  return known;
}

/** A bfloat16 is the upper half of a float32. */
function widen(data: Buffer): Buffer {
  const wide = Buffer.alloc(data.length * 2);
  for (let at = 0; at < data.length; at += 2) data.copy(wide, at * 2 + 2, at, at + 2);
  return wide;
}

/** Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours. */
function pairRotaryRows(data: Buffer, rows: number, headSize: number): Buffer {
  const paired = Buffer.allocUnsafe(data.length);
  const rowBytes = data.length / rows;
  for (let row = 0; row < rows; row++) {
    const inHead = row % headSize;
    const source = row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headSize / 2);
    data.copy(paired, row * rowBytes, source * rowBytes, (source + 1) * rowBytes);
  }
  return paired;
}

export function convertTensor(stored: StoredTensor, headSize: number): Tensor {
  if (stored.type !== 'BF16') throw new Error(`${stored.name} is ${stored.type}; only BF16 weights can be converted.`);
  const name = ggufName(stored.name);
  const { shape, read } = stored;
  const [rows = 0, columns] = shape;
  // llama.cpp takes norm weights as float32 only.
  if (columns === undefined) return { name, shape, type: 'F32', read: async () => widen(await read()) };
  if (!/\.attn_[qk]\./.test(name)) return { name, shape, type: 'BF16', read };
  return { name, shape, type: 'BF16', read: async () => pairRotaryRows(await read(), rows, headSize) };
}
