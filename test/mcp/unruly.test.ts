import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listProcesses } from '../../src/workspace/shell/process-table.js';
import { scratchFolder } from '../support/scratch.js';
import { run, start, unruly } from './support.js';

const named = (...names) => names.map((name) => ({ name }));

test.each([false, true])('reads every page of tools, in a stable order (the cursor loops: %s)', async (loops) => {
  const { names } = start({ s: unruly({ pages: [named('c'), [], named('a', 'b', 'a')], loops }) });
  expect(await names()).toEqual(['mcp__s__a', 'mcp__s__b', 'mcp__s__c']);
});

test('includeTools and excludeTools choose by bare name', async () => {
  const config = { ...unruly({ pages: [named('a', 'b', 'c')] }), includeTools: ['a', 'b'], excludeTools: ['b'] };
  expect(await start({ s: config }).names()).toEqual(['mcp__s__a']);
});

test('odd names become valid and distinct, reach the right tool, and a bad tool spoils no other', async () => {
  const odd = ['a.b/c', 'a_b_c', 'a/b.c', `${'x'.repeat(70)}1`, `${'x'.repeat(70)}2`, '日本', 'b__c'];
  const { tools, servers } = start({
    a: unruly({ pages: [[null, { description: 'nameless' }, ...named(...odd)]] }),
    a__b: unruly({ pages: [[{ name: 'c', description: 7, inputSchema: 'none' }]] }),
  });
  const offered = await tools();
  for (const { name } of offered) expect(name).toMatch(/^[\w-]{1,63}$/);
  const reached = await Promise.all(offered.map(async (tool) => JSON.parse((await run(tool)).text)[0]));
  expect(reached.sort()).toEqual([...odd, 'c'].sort());
  expect(servers.status().map(({ warning }) => warning)).toEqual([
    expect.stringContaining('it has no name'),
    undefined,
  ]);
  const [alone] = await start({ a: unruly({ pages: [named('a/b.c')] }) }).names();
  expect(offered.map(({ name }) => name)).toContain(alone);
});

test('follows a change of the list', async () => {
  const { call, names } = start({ s: unruly() });
  await call('mcp__s__grow');
  expect(await names()).toContain('mcp__s__added');
});

test('noise on either stream is logged up to a limit and breaks nothing', async () => {
  const { call, log } = start({ s: unruly({ noisy: true }) });
  expect(await call('mcp__s__cancelled')).toEqual({ text: '0' });
  await expect.poll(() => log.at(-1)).toContain('Further output is not logged');
  expect(log).toHaveLength(1001);
});

test('each kind of dead server says why, and spares the others', async () => {
  const { servers, names } = start({
    missing: { command: 'deckhand-no-such-program' },
    lost: { ...unruly(), cwd: 'nowhere' },
    broken: { command: process.execPath, args: ['-e', 'console.error("no token"); process.exit(2)'] },
    mute: { ...unruly({ waitsFor: 'never' }), timeout: 300 },
    fine: unruly({ pages: [named('a')] }),
  });
  expect(await names()).toEqual(['mcp__fine__a']);
  expect(servers.status().map(({ error }) => error)).toEqual([
    'The command "deckhand-no-such-program" was not found.',
    expect.stringMatching(/nowhere does not exist/),
    'Its process exited with code 2. no token',
    'It was not ready within 0.3 s.',
    undefined,
  ]);
});

test('a slow server holds up one turn only, and joins when it is ready', async () => {
  const waitsFor = join(scratchFolder(), 'go');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const { servers, names } = start({ s: unruly({ waitsFor, pages: [named('a')] }) });
  const first = servers.tools();
  vi.advanceTimersByTime(10_000);
  expect([await first, await servers.tools()]).toEqual([[], []]);
  vi.useRealTimers();
  expect(servers.status()[0].state).toBe('connecting');
  writeFileSync(waitsFor, '');
  expect(await names()).toEqual(['mcp__s__a']);
});

test('a crash fails the call with its last words, and the server starts again when needed', async () => {
  const { servers, tools } = start({ s: unruly() });
  const [cancelled, crash] = await tools();
  await expect(run(crash)).rejects.toThrow(/disconnected.*exited with code 3\. out of cheese/);
  expect(servers.status()[0].state).toBe('disconnected');
  expect(await run(cancelled)).toEqual({ text: '0' });
});

test('a timeout and Stop each cancel their own call at the server', async () => {
  const { call } = start({ s: unruly() }, { requestTimeoutMs: 2000 });
  await expect(call('mcp__s__hang')).rejects.toThrow('timed out after 2 s');
  const stop = new AbortController();
  expect(await call('mcp__s__cancelled', {}, stop.signal)).toEqual({ text: '1' });
  const hanging = call('mcp__s__hang', {}, stop.signal);
  await call('mcp__s__cancelled');
  stop.abort();
  expect((await hanging).status).toBe('cancelled');
  expect(await call('mcp__s__cancelled')).toEqual({ text: '2' });
});

test.each([undefined, 'never'])('closing ends a stubborn process tree (still waiting for: %s)', async (waitsFor) => {
  const pidFile = join(scratchFolder(), 'pids');
  const { servers } = start({ s: unruly({ pidFile, waitsFor }) });
  await expect.poll(() => readFileSync(pidFile, 'utf8'), { timeout: 20_000 }).toMatch(/\d \d/);
  if (!waitsFor) await servers.settled();
  const pids = readFileSync(pidFile, 'utf8').split(' ').map(Number);
  const living = async () => (await listProcesses('no mark')).filter(({ pid }) => pids.includes(pid));
  expect(await living()).toHaveLength(2);
  await servers.close();
  expect(await living()).toEqual([]);
});

test('closing gives a server time to save its state', async () => {
  const savesTo = join(scratchFolder(), 'state');
  const { servers } = start({ s: unruly({ savesTo }) });
  await servers.settled();
  await servers.close();
  expect(readFileSync(savesTo, 'utf8')).toBe('saved');
});

test.each([
  ['Found', 'Found\n{"n":1}'],
  ['[1 row] Found', '[1 row] Found\n{"n":1}'],
  ['{ "n": 1 }', '{ "n": 1 }'],
])('beside the text %j, structured content reaches the model once', async (text, shown) => {
  const result = { content: [{ type: 'text', text }], structuredContent: { n: 1 } };
  expect(await start({ s: unruly() }).call('mcp__s__reply', result)).toEqual({ text: shown });
});

test('results are bounded, and hold only what a model can take', async () => {
  const { call } = start({ s: unruly() });
  const reply = (result) => call('mcp__s__reply', result);
  const { text } = await reply({ content: [{ type: 'text', text: `first\n${'word '.repeat(400_000)}\nlast` }] });
  expect(text).toMatch(/^first\n.*characters left out.*\nlast$/s);
  expect(text.length).toBeLessThan(30_100);
  expect(await reply({})).toEqual({ text: '(no output)' });
  const gif = btoa('GIF89a');
  const content = [
    { type: 'image', mimeType: 'image/png', data: gif },
    { type: 'image', mimeType: 'image/png', data: btoa('junk') },
    { type: 'audio', mimeType: 'audio/wav', data: btoa('ab') },
  ];
  expect(await reply({ content })).toEqual({
    text: '[Image 1]\n[Left out: image/png, 4 bytes]\n[Left out: audio/wav, 2 bytes]',
    images: [{ mediaType: 'image/gif', data: gif }],
  });
});
