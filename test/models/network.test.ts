import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect as connectSocket } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectModel, listModels } from '../../src/models/connect.js';
import { proxyFor } from '../../src/models/http/proxy.js';
import { WIRES } from '../../src/models/wire/formats.js';
import { chunk, DONE, KEY, modelServer, refuse, say, stream } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { sendJson } from '../support/scripted-server.js';
import { Chat, connect, FORMATS, listen, NEVER, SERVERS, serve } from './support.js';

const HI = chunk({ content: 'Hi.' }, 'stop') + DONE;
const ask = async (...args) => (await new Chat(await connect(...args)).ask()).text;

/** Asks in a process of its own, which must then end by itself. */
async function askInProcess(baseUrl, env = {}) {
  const script = fileURLToPath(new URL('ask-once.ts', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', script, baseUrl], {
    env,
    timeout: 25_000,
  });
  return stdout.trim();
}

describe.each(FORMATS)('%s', (format) => {
  const path = { 'openai-chat': 'chat/completions', 'openai-responses': 'responses', anthropic: 'messages' }[format];

  test.each(['', '/', '/v1/', `/v1/${path}`, `/v1/${path}/ \n`])(
    'takes an address that ends in %j, and a pasted key',
    async (ending) => {
      const { url } = await SERVERS[format](say('Hi.'));
      const model = await connectModel(
        { baseUrl: ` ${new URL(url).origin}${ending}`, apiKey: `${KEY}\r\n`, format },
        'scripted',
      );
      expect((await new Chat(model).ask()).text).toBe('Hi.');
      expect(model.secrets).toEqual([KEY]);
    },
  );

  test('sends nothing from the environment to an endpoint without a key', async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of ['OPENAI_API_KEY', 'OPENAI_ORG_ID', 'ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'])
      vi.stubEnv(name, 'private');
    for (const name of ['OPENAI_CUSTOM_HEADERS', 'ANTHROPIC_CUSTOM_HEADERS']) vi.stubEnv(name, 'x-team: private');
    const seen = [];
    const baseUrl = await serve((request, response) => {
      seen.push(request.headers);
      sendJson(response, 200, { data: null });
    });
    expect(await listModels({ baseUrl, format }, NEVER)).toEqual([]);
    expect(JSON.stringify(seen)).not.toMatch(/private|authorization|api-key/);
  });

  test('follows no redirect to another origin', async () => {
    const reached = vi.fn();
    const other = await serve(reached);
    const origin = await serve((_, response) => response.writeHead(307, { location: `${other}/v1` }).end());
    await expect(ask(origin, format)).rejects.toThrow(`redirects to ${other}/v1`);
    expect(reached).not.toHaveBeenCalled();
  });
});

test('sends again, with no warning, when the server has closed a kept connection', async () => {
  const used = new WeakSet();
  let dropped = 0;
  const origin = await serve((request, response) => {
    if (request.method === 'GET') return void response.writeHead(404, { connection: 'close' }).end();
    if (used.has(request.socket)) {
      dropped++;
      return void request.socket.destroy();
    }
    used.add(request.socket);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(HI);
  });
  const chat = new Chat(await connect(`${origin}/v1`));
  while (dropped === 0) expect((await chat.ask()).text).toBe('Hi.');
  expect(chat.events.filter(({ type }) => type === 'retry')).toEqual([]);
});

test('follows a redirect within the origin, and keeps a dated Azure address whole', async () => {
  const seen = [];
  const origin = await serve((request, response) => {
    seen.push([request.method, request.url, request.headers['api-key'], request.headers.authorization]);
    if (request.url === '/moved') stream(HI)(response);
    else response.writeHead(308, { location: '/moved' }).end();
  });
  const path = '/openai/deployments/x/chat/completions?api-version=2024-10-21';
  expect(await ask(origin + path)).toBe('Hi.');
  expect(seen).toEqual([
    ['POST', path, KEY, undefined],
    ['POST', '/moved', KEY, undefined],
  ]);
});

test.each([
  ['https://api.anthropic.com/v1', ['x-api-key']],
  ['https://openrouter.ai/api/v1', ['x-api-key', 'authorization']],
])('by the Messages API, %s gets the key in %j', (url, names) => {
  const headers = WIRES.anthropic.headers(KEY, new URL(url));
  expect(Object.keys(headers).filter((name) => headers[name].includes(KEY))).toEqual(names);
});

test('a wrong address or key names the cause', async () => {
  const { url } = await modelServer();
  const page = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'));
  const lmStudio = await serve((_, response) => sendJson(response, 200, { error: 'Unexpected endpoint or method.' }));
  await expect(ask(url.replace('/v1', '/api'))).rejects.toThrow('end in /v1');
  await expect(ask(url.replace('http://', ''))).rejects.toThrow('must start with http');
  await expect(ask(url.replace('http', 'https'))).rejects.toThrow('start the address with http://');
  await expect(ask(lmStudio)).rejects.toMatchObject({ kind: 'not_found' });
  await expect(ask(page)).rejects.toThrow('web page');
  await expect(connectModel({ baseUrl: url, apiKey: 'sk-a\nb' }, 'x')).rejects.toThrow('line break');
});

test('rounds and sessions share one connection', async () => {
  const ports = new Set();
  const origin = await serve((request, response) => {
    ports.add(request.socket.remotePort);
    stream(HI)(response);
  });
  const chat = new Chat(await connect(origin));
  for (let round = 0; round < 10; round++) await chat.ask();
  await new Chat(await connect(origin)).ask();
  expect(ports.size).toBe(1);
});

test('the process ends after a reply, even one that the server holds open', async () => {
  const origin = await serve((request, response) =>
    request.method === 'GET' ? refuse(404, 'no')(response) : response.writeHead(200).write(HI),
  );
  expect(await askInProcess(origin)).toBe('Hi.');
});

describe('proxies', () => {
  test.each([
    ['https://api.test', 'other.test, .API.test', false],
    ['https://eu.api.test', 'api.test', false],
    ['https://eu.api.test', '*.api.test', false],
    ['https://myapi.test', 'api.test,', true],
    ['https://api.test', 'api.test:443', false],
    ['https://api.test', 'api.test:8443', true],
    ['https://api.test', '*', false],
    ['https://192.0.2.7', '192.0.2.0/24', false],
    ['https://192.0.2.7', '192.0.3.0/24, ::/0, 1.1.1.1/99', true],
    ['https://[2001:db8::1]', '2001:db8::1', false],
    ['https://[2001:db8::1]', '[2001:db8::1]:443', false],
    ['http://api.test', '', false],
    ...['localhost', '127.0.0.2', '[::1]', 'a.localhost'].map((host) => [`https://${host}`, '', false]),
  ])('%s with NO_PROXY %j is proxied: %s', (url, NO_PROXY, proxied) => {
    expect(proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY })?.href).toBe(
      proxied ? 'http://proxy.test:3128/' : undefined,
    );
  });

  test('a proxy of another kind is named without its password', () => {
    expect(() => proxyFor(new URL('https://api.test'), { all_proxy: 'socks5://me:secret@proxy.test' })).toThrow(
      /^(?!.*secret).*ALL_PROXY/,
    );
  });

  test('plain HTTP goes through the proxy, and loopback does not', async () => {
    const seen = [];
    const proxy = await serve((request, response) => {
      seen.push([request.url, request.headers['proxy-authorization']]);
      stream(HI)(response);
    });
    const env = { http_proxy: proxy.replace('//', '//me:pw@') };
    const { url } = await modelServer(say('Direct.'));
    expect(await ask('http://model.test', undefined, { env })).toBe('Hi.');
    expect(await ask(url, undefined, { env })).toBe('Direct.');
    expect(seen).toEqual([['http://model.test/v1/chat/completions', `Basic ${btoa('me:pw')}`]]);
  });
});

test("a company's own authority is trusted only when named, directly and through a proxy", async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratchFolder(), name));
  const making =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=model.test -addext subjectAltName=DNS:model.test,IP:127.0.0.1';
  execFileSync('openssl', [...making.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const { port } = await listen(
    https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) => stream(HI)(response)),
  );
  const tunnels = new Set();
  const proxy = http.createServer().on('connect', (request, client) => {
    tunnels.add(request.url);
    const server = connectSocket(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const socket of [client, server]) socket.on('error', () => undefined);
    client.pipe(server).pipe(client);
  });
  const { origin: HTTPS_PROXY } = await listen(proxy);
  for (const baseUrl of [`https://127.0.0.1:${port}`, 'https://model.test']) {
    const [trusting, careless] = await Promise.all([
      askInProcess(baseUrl, { HTTPS_PROXY, NODE_EXTRA_CA_CERTS: cert }),
      askInProcess(baseUrl, { HTTPS_PROXY, NODE_TLS_REJECT_UNAUTHORIZED: '0' }),
    ]);
    expect(trusting).toBe('Hi.');
    expect(careless).toMatch(/not trusted.*NODE_EXTRA_CA_CERTS/);
  }
  expect([...tunnels]).toEqual(['model.test:443']);
}, 90_000);
