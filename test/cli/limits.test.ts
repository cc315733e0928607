import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { unruly } from '../mcp/support.js';
import { builtPackage } from '../sdk/built.js';
import { call, say, together } from '../support/model-server.js';
import { listenOnLoopback } from '../support/scripted-server.js';
import { project } from './support.js';

const { cli } = builtPackage();
const DEEP = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;
const CAPPED = { env: { NODE_OPTIONS: '--max-old-space-size=256' } };
const PROTOCOL = ['--input-format', 'stream-json', '-o', 'stream-json'];

test.each(['json', 'stream-json'])('-o %s outlives deep arguments, and keeps a large integer', async (format) => {
  const steps = [call('glob', `{"pattern":${DEEP}}`), call('mcp__s__raw', '{"id":1790000000000000123}'), say('Done.')];
  const { run } = await project(cli, steps);
  const config = JSON.stringify({ mcpServers: { s: { ...unruly({ pages: [[{ name: 'raw' }]] }), trust: true } } });
  const { code, stdout } = await run(['Go.', '-o', format, '--mcp-config', config], CAPPED);
  expect(code).toBe(0);
  expect(stdout).toContain('nested more than 100 deep');
  expect(stdout).toContain('"input":{"id":1790000000000000123}');
});

test('150 searches in a round need few open files', async () => {
  const searches = Array.from({ length: 150 }, (_, n) => call('grep_search', { pattern: `needle|${n}x` }));
  const { inShell, server } = await project(cli, [together(...searches), say('Done.')], { a: 'needle' });
  expect((await inShell('ulimit -n 256; deckhand Go. </dev/null')).code).toBe(0);
  expect(server.toolResults()).toEqual(Array(150).fill('a\n1:needle'));
});

test.runIf(process.platform === 'linux')(
  'under a cap on address space a task runs, or says what it needs',
  async () => {
    const { inShell } = await project(cli, [say('Done.'), say('Done.')]);
    const capped = (variables) => inShell(`ulimit -v 4000000; ${variables} deckhand Go. </dev/null`);
    const { code, stderr } = await capped('');
    expect(code === 0 || stderr.includes('--disable-wasm-trap-handler')).toBe(true);
    expect((await capped('NODE_OPTIONS=--disable-wasm-trap-handler')).stdout).toBe('Done.\n');
  },
);

test.each([
  ['a long line', 'Line 1 of stdin: it has more than 32 MB', () => 'x'.repeat(40 * 2 ** 20)],
  ['a deep line', 'nested more than 500 deep', () => `{"type":"user","message":${DEEP}}\n`],
  ['a wide line', 'more than a million values', () => `[${'1,'.repeat(14_000_000)}1]\n`],
])('the protocol refuses %s', async (_, cause, input) => {
  const { code, stderr } = await (await project(cli)).run(PROTOCOL, { ...CAPPED, input: input() });
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});

test('the executable finds the converter of web pages', async () => {
  const site = createServer((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Hi'));
  const { origin, close } = await listenOnLoopback(site);
  onTestFinished(close);
  const { run, server } = await project(cli, [call('web_fetch', { url: origin }), say('Done.')]);
  await run(['Go.', '--approval-mode', 'yolo']);
  expect(server.toolResults()).toEqual(['# Hi']);
});

test('deep or large configuration is refused by its name', async () => {
  const { run, home } = await project(cli, [], { 'deep.json': DEEP, 'large.json': ' '.repeat(11 * 2 ** 20) });
  const stderr = async (...args) => (await run(['Go.', ...args], CAPPED)).stderr;
  expect(await stderr('--mcp-config', 'deep.json')).toMatch(/--mcp-config: .*nested more than 500 deep/);
  expect(await stderr('--mcp-config', 'large.json')).toContain('large.json is larger than 10 MB');
  writeFileSync(join(home, 'settings.json'), DEEP);
  expect(await stderr()).toMatch(/settings.json: .*nested more than 500 deep/);
});
