import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheFolder } from '../provision/cache.js';
import { convertLlama } from '../provision/convert/llama.js';
import { provideLlamaProgram } from '../provision/llama.js';
import { run } from '../provision/processes.js';
import type { OpenModel } from './catalog.js';
import { download, Refused } from './download.js';
import { gigabytes, type Terminal } from './terminal.js';

export interface ModelFile {
  model: OpenModel;
  path: string;
}

async function fetchModel({ model, path }: ModelFile, env: NodeJS.ProcessEnv, terminal: Terminal): Promise<void> {
  const hub = (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const urlOf = (file: string): string => `${hub}/${model.repository}/resolve/${model.revision}/${file}`;
  async function fetchWeights(pathOf: (file: string) => string): Promise<void> {
    for (const { file, bytes, sha256 } of model.weights) {
      const onProgress = terminal.progress(`Downloading ${file}`, bytes);
      await download({ url: urlOf(file), path: pathOf(file), sha256, onProgress });
    }
  }
  if (!model.quantization) return fetchWeights(() => path);

  const quantize = await provideLlamaProgram('llama-quantize', env);
  const work = `${path}.source`;
  for (const name of ['config.json', 'tokenizer.json']) await download({ url: urlOf(name), path: join(work, name) });
  await fetchWeights((file) => join(work, file));

  terminal.say(`Converting ${model.name} for llama.cpp…`);
  const [whole, quantized] = [join(work, 'bf16.gguf'), join(work, 'quantized.gguf')];
  await convertLlama(work, whole);
  await run([quantize, whole, quantized, model.quantization], env);
  await rename(quantized, path);
  await rm(work, { recursive: true });
}

/** The best of `models` that is in the cache; else the first that the user agrees to and the hub gives. */
export async function obtainModel(
  models: OpenModel[],
  env: NodeJS.ProcessEnv,
  terminal: Terminal,
): Promise<ModelFile | undefined> {
  const folder = join(cacheFolder(env), 'models');
  const files = models.map((model) => ({ model, path: join(folder, `${model.name}.gguf`) }));
  const cached = files.find(({ path }) => existsSync(path));
  if (cached) return cached;

  terminal.say('No endpoint is configured, and no local model server is running.');
  for (const file of files) {
    const { name, about, weights } = file.model;
    terminal.say(`Deckhand can use ${name}. ${about} llama.cpp, which runs it, is installed too if it is missing.`);
    const bytes = weights.reduce((sum, part) => sum + part.bytes, 0);
    if (!(await terminal.confirm(`Download ${gigabytes(bytes)} to ${folder}?`))) return undefined;
    // Before the download, which is of no use without it.
    await provideLlamaProgram('llama-server', env);
    try {
      await fetchModel(file, env, terminal);
      return file;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      terminal.say(`${name} is not to be had from here: ${error.message}.`);
    }
  }
  return undefined;
}
