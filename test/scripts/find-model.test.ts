import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findModel } from '../../scripts/start/find-model.js';
import { createTerminal } from '../../scripts/start/terminal.js';
import { scratchFolder } from '../support/scratch.js';
import { serve, sha256, tinyLlama, writeProgram } from './support.js';

const SAVED = {
  'settings.json':
    '{ "defaultProfile": "a", "profiles": { "a": { "baseUrl": "http://127.0.0.1:1", "model": "saved" } } }',
};
const HUB = { 'best.gguf': 'GGUF best', ...tinyLlama() };

const openModel = (name, file) => ({
  name,
  about: '',
  repository: `maker/${name}`,
  revision: 'main',
  weights: [{ file, bytes: 2.5e9, sha256: sha256(HUB[file]) }],
  quantization: file.endsWith('.gguf') ? undefined : 'Q8_0',
  serverFlags: [],
});

async function setUp({ env = {}, home = {}, refused = [] } = {}) {
  const [bin, cache] = [scratchFolder(), scratchFolder()];
  writeProgram(bin, 'llama-quantize', 'fs.copyFileSync(args[0], args[1]);');
  writeProgram(
    bin,
    'llama-server',
    `require('node:http').createServer((_, response) => response.end(JSON.stringify({ args, key: process.env.LLAMA_API_KEY })))
      .listen(option('--port'), option('--host'));`,
  );
  const hub = await serve(({ url }, response) => {
    const [, , name, , , file] = url.split('/');
    response.writeHead(refused.includes(name) ? 403 : 200).end(HUB[file]);
  });
  const places = { PATH: bin, XDG_CACHE_HOME: cache, DECKHAND_HOME: scratchFolder(home), HF_ENDPOINT: `${hub.url}/` };

  async function choose({ yes = false, typed } = {}) {
    const output = new PassThrough({ encoding: 'utf8' });
    const input = Object.assign(Readable.from([typed ?? '']), { isTTY: typed !== undefined });
    const choice = await findModel({
      env: { ...places, DECKHAND_LOCAL_SERVERS: '', ...env },
      terminal: createTerminal(input, output, yes),
      openModels: [openModel('best', 'best.gguf'), openModel('weak', 'model.safetensors')],
    });
    onTestFinished(() => choice.server?.stop());
    return { ...choice, said: output.read() ?? '' };
  }
  return { choose, hub, bin, models: join(cache, 'deckhand', 'models') };
}

test.each([
  ['the environment', { env: { OPENAI_API_KEY: 'k', QWEN_MODEL: 'mine' }, home: SAVED }, 'mine', false],
  ["Anthropic's variables", { env: { ANTHROPIC_API_KEY: 'k', ANTHROPIC_MODEL: 'mine' } }, 'mine', false],
  ['the saved endpoint', { env: { OPENAI_API_KEY: 'for other programs' }, home: SAVED }, 'saved', false],
  ['a running server', {}, 'first', true],
  ['the named model of a running server', { env: { OPENAI_MODEL: 'second' } }, 'second', true],
])('%s comes before the rest', async (_, { env, home }, model, isLocal) => {
  const local = await serve((_, response) =>
    response.setHeader('content-type', 'application/json').end('{ "data": [{ "id": "first" }, { "id": "second" }] }'),
  );
  const baseUrl = `${local.url}/v1`;
  const { choose, hub } = await setUp({ home, env: { ...env, DECKHAND_LOCAL_SERVERS: baseUrl } });
  const choice = await choose({ yes: true });
  expect(choice.description.split(',')[0]).toBe(model);
  expect(choice.env).toEqual(isLocal ? { OPENAI_BASE_URL: baseUrl, OPENAI_MODEL: model } : undefined);
  expect(hub.requests).toEqual([]);
});

test.each([['n\n'], ['\n'], [''], [undefined]])('the answer %j downloads nothing', async (typed) => {
  const { choose, hub, models } = await setUp();
  const choice = await choose({ typed });
  expect(choice.said).toContain(`Download 2.5 GB to ${models}?`);
  expect(choice.env).toBeUndefined();
  expect(hub.requests).toEqual([]);
});

test('without llama.cpp it says how to get it, and downloads nothing', async () => {
  const { choose, hub, bin } = await setUp();
  rmSync(join(bin, 'llama-server'));
  expect((await choose({ yes: true })).said).toContain('brew install llama.cpp');
  expect(hub.requests).toEqual([]);
});

describe.skipIf(process.platform === 'win32')('a downloaded model', () => {
  test('is served on loopback behind a key, and is not asked about again', async () => {
    const { choose, hub, models } = await setUp();
    const { env } = await choose({ typed: ' Yes\n' });
    const served = await (await fetch(env.OPENAI_BASE_URL)).json();
    expect(env).toMatchObject({ OPENAI_MODEL: 'best', OPENAI_API_KEY: expect.stringMatching(/^\w{48}$/) });
    expect(served.key).toBe(env.OPENAI_API_KEY);
    expect(served.args).toEqual(expect.arrayContaining(['127.0.0.1', join(models, 'best.gguf')]));
    expect(served.args).not.toContain(served.key);

    expect((await choose()).env.OPENAI_MODEL).toBe('best');
    expect(hub.requests.map(({ url }) => url)).toEqual(['/maker/best/resolve/main/best.gguf']);
  });

  test('is the second choice, converted, when the hub refuses the first', async () => {
    const { choose, models } = await setUp({ refused: ['best'] });
    const choice = await choose({ yes: true });
    expect(choice.said).toMatch(/best is not to be had .* 403\.\nDeckhand can use weak.*\nDownload .*\?/);
    expect(choice.env.OPENAI_MODEL).toBe('weak');
    expect(readdirSync(models)).toEqual(['weak.gguf']);
    expect(readFileSync(join(models, 'weak.gguf'), 'latin1')).toMatch(/^GGUF/);
  });

  test('that cannot be loaded is reported, and the editor opens without it', async () => {
    const { choose, bin } = await setUp();
    writeProgram(bin, 'llama-server', "console.error('out of memory'); process.exit(1);");
    const choice = await choose({ yes: true });
    expect(choice.said).toContain('out of memory');
    expect(choice.env).toBeUndefined();
  });
});
