import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { listenOnLoopback } from '../support/scripted-server.js';

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** A loopback server that lasts for the running test. */
export async function serve(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, range: request.headers.range });
    handle(request, response, requests.length);
  });
  const { origin, close } = await listenOnLoopback(server);
  onTestFinished(close);
  return { url: origin, requests };
}

/** Stands in for a program that is too large to install in a quick test. It finds its arguments in `args`. */
export function writeProgram(folder, name, source) {
  const head = `#!${process.execPath}\nconst fs = require('node:fs');\nconst args = process.argv.slice(2);
const option = (name) => args[args.indexOf(name) + 1];\n`;
  writeFileSync(join(folder, name), head + source, { mode: 0o755 });
}

/** Every number in row r of a tensor is r + 1. */
export function safetensors(tensors) {
  const header = { __metadata__: { format: 'pt' } };
  const data = [];
  for (const [name, shape] of Object.entries(tensors)) {
    const [rows, columns = 1] = shape;
    const start = data.length * 2;
    const floats = Float32Array.from({ length: rows * columns }, (_, at) => Math.floor(at / columns) + 1);
    data.push(...new Uint32Array(floats.buffer).map((bits) => bits >>> 16));
    header[name] = { dtype: 'BF16', shape, data_offsets: [start, data.length * 2] };
  }
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer);
  return Buffer.concat([length, json, Buffer.from(Uint16Array.from(data).buffer)]);
}

/** The files of a one-layer Llama with two heads of four rows. */
export function tinyLlama({ config = {}, shapes = {} } = {}) {
  const tensors = {
    'model.embed_tokens.weight': [3, 8],
    'model.layers.0.input_layernorm.weight': [7],
    'model.layers.0.self_attn.q_proj.weight': [8, 8],
    'model.layers.0.self_attn.k_proj.weight': [4, 8],
    'model.layers.0.self_attn.v_proj.weight': [4, 8],
    ...shapes,
  };
  return {
    'model.safetensors': safetensors(tensors),
    'config.json': JSON.stringify({
      model_type: 'llama',
      rope_theta: 130000,
      rms_norm_eps: 0.5,
      hidden_size: 8,
      intermediate_size: 16,
      max_position_embeddings: 64,
      num_hidden_layers: 1,
      num_attention_heads: 2,
      num_key_value_heads: 1,
      bos_token_id: 0,
      eos_token_id: 0,
      ...config,
    }),
    'tokenizer.json': JSON.stringify({
      added_tokens: [{ id: 0, content: '<|end|>', special: true }],
      model: { type: 'BPE', vocab: { '<|end|>': 0, Ġa: 1, 7: 2 }, merges: ['Ġ a'] },
    }),
  };
}
