import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { EVERYTHING, everythingOverHttp, run, start } from './support.js';

vi.setConfig({ testTimeout: 90_000 });

test.each(['stdio', 'streamableHttp', 'sse'])('the reference server works over %s', async (transport) => {
  const config =
    transport === 'stdio'
      ? { command: process.execPath, args: [EVERYTHING] }
      : (await everythingOverHttp(transport)).config;
  const { servers, call, names } = start({ all: config });

  expect(await call('mcp__all__get-sum', { a: 2, b: 3 })).toEqual({ text: 'The sum of 2 and 3 is 5.' });
  expect(await call('mcp__all__get-sum', {})).toMatchObject({ status: 'error' });
  expect(await call('mcp__all__get-tiny-image')).toMatchObject({ images: [{ mediaType: 'image/png' }] });
  const weather = await call('mcp__all__get-structured-content', { location: 'Chicago' });
  expect(JSON.parse(weather.text)).toHaveProperty('temperature');
  expect((await call('mcp__all__get-resource-links', { count: 1 })).text).toContain('[Resource demo://');
  for (const resourceType of ['Text', 'Blob']) {
    const { text } = await call('mcp__all__get-resource-reference', { resourceType, resourceId: 1 });
    expect(text).toMatch(/\[Resource demo:.*\]\nResource 1/);
  }
  expect(await names()).not.toContain('mcp__all__simulate-research-query');

  const long = await call('mcp__all__trigger-long-running-operation', { duration: 600 }, AbortSignal.timeout(200));
  expect(long.status).toBe('cancelled');
  expect(await call('mcp__all__echo', { message: 'é😀' })).toEqual({ text: 'Echo: é😀' });
  const warning = 'The tool "simulate-research-query" is left out: it runs only as an MCP task.';
  expect(servers.status()).toEqual([{ name: 'all', state: 'connected', warning }]);
});

describe.each(['streamableHttp', 'sse'])('over %s', (transport) => {
  test('a server that dies fails its call, and is used again when it is back', async () => {
    const server = await everythingOverHttp(transport);
    const { servers, tools } = start({ all: server.config });
    const offered = await tools();
    const [echo, long] = ['echo', 'long-running-operation'].map((end) =>
      offered.find(({ name }) => name.endsWith(end)),
    );
    const failing = expect(run(long, { duration: 600 })).rejects.toThrow('is disconnected');
    await run(echo, { message: 'after the long call began' });
    await server.kill();
    await failing;
    expect(servers.status()[0].state).toBe('disconnected');

    await everythingOverHttp(transport, server.port);
    expect(await run(echo, { message: 'again' })).toEqual({ text: 'Echo: again' });
  });

  async function listen(handler) {
    const server = createServer(handler).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return {
      server,
      config: { [transport === 'sse' ? 'url' : 'httpUrl']: `http://127.0.0.1:${server.address().port}` },
    };
  }

  test('headers are sent, and a refusal shows in the status', async () => {
    let key: unknown;
    const { config } = await listen((request, response) => {
      key = request.headers['x-key'];
      response.writeHead(401).end();
    });
    const { servers, names } = start({ locked: { ...config, headers: { 'X-Key': 'abc' } } });
    expect(await names()).toEqual([]);
    expect(key).toBe('abc');
    expect(servers.status()[0].error).toContain('401');
  });

  test('closing ends a connection that was never answered', async () => {
    const { server, config } = await listen(() => {});
    const { servers } = start({ mute: config });
    const [request] = await once(server, 'request');
    const closed = new Promise((resolve) => request.socket.once('close', resolve));
    await servers.close();
    await closed;
    expect(servers.status()).toEqual([{ name: 'mute', state: 'disconnected' }]);
  });
});
