// Starts llama.cpp and Ollama on loopback ports of their own, with a model that is small enough to be quick.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { provideFromConda } from '../../scripts/provision/conda.js';
import { findOnPath } from '../../scripts/provision/path.js';
import { freePort } from '../../scripts/provision/port.js';
import { launch, run } from '../../scripts/provision/processes.js';
import { startLlamaServer } from '../../scripts/start/llama-server.js';
import { obtainModel } from '../../scripts/start/model-file.js';
import { createTerminal } from '../../scripts/start/terminal.js';

const MODEL = {
  name: 'SmolLM2-1.7B-Instruct',
  about: 'It is a small open model (Apache-2.0). Converting it takes 9 GB of disk, and leaves 1.8 GB.',
  repository: 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
  revision: 'main',
  weights: [
    {
      file: 'model.safetensors',
      bytes: 3_422_777_952,
      sha256: 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8',
    },
  ],
  quantization: 'Q8_0',
  serverFlags: ['--chat-template-file', fileURLToPath(new URL('smollm2.jinja', import.meta.url))],
};
export const MODEL_NAME = MODEL.name;
export const WINDOW = 512;
// Threads that wait for each other crawl unless each has a core to itself.
const THREADS = String(Math.ceil(availableParallelism() / 2));

const provideModel = () => obtainModel([MODEL], process.env, createTerminal(process.stdin, process.stdout, true));

export async function startLlama() {
  const { path } = await provideModel();
  const serverFlags = [...MODEL.serverFlags, '--ctx-size', String(WINDOW), '--threads', THREADS];
  return startLlamaServer({ path, model: { ...MODEL, serverFlags } }, process.env);
}

async function provideOllama() {
  const spec = process.platform === 'darwin' ? 'ollama' : 'ollama=*=cpu*';
  const wanted = { label: 'ollama', spec, otherwise: 'Install Ollama (https://ollama.com), or micromamba.' };
  return findOnPath(['ollama'], process.env) ?? join(await provideFromConda(wanted, process.env), 'bin/ollama');
}

export async function startOllama() {
  const [program, { path }] = [await provideOllama(), await provideModel()];
  const home = mkdtempSync(join(tmpdir(), 'deckhand-ollama-'));
  const host = `127.0.0.1:${await freePort()}`;
  const env = { HOME: home, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1', OLLAMA_CONTEXT_LENGTH: String(WINDOW) };
  const server = launch([program, 'serve'], env);
  async function stop() {
    await server.stop();
    rmSync(home, { recursive: true, force: true });
  }
  const template = readFileSync(new URL('smollm2.gotmpl', import.meta.url), 'utf8');
  const recipe = join(home, 'Modelfile');
  writeFileSync(recipe, `FROM "${path}"\nPARAMETER num_thread ${THREADS}\nTEMPLATE """${template}"""\n`);
  try {
    await server.until(() => fetch(`http://${host}`, { method: 'HEAD' }).catch(() => undefined));
    await run([program, 'create', MODEL_NAME, '--file', recipe], env);
  } catch (error) {
    await stop();
    throw error;
  }
  return { baseUrl: `http://${host}/v1`, stop };
}
