import { once } from 'node:events';
import { createServer } from 'node:http';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { markdownOf } from '../../src/tools/support/web-markdown.js';
import { webFetchTool } from '../../src/tools/web-fetch.js';
import { call } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { runTask } from '../support/task.js';

async function site(handler) {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    handler(response, request);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, paths, server };
}

const page = (body, type = 'text/html', status = 200) =>
  site((response) => response.writeHead(status, type ? { 'content-type': type } : {}).end(body));
const redirect = (response, location) => response.writeHead(302, { location }).end();

async function get(url, input = {}, signal = new AbortController().signal, env = {}) {
  return (await webFetchTool.prepare({ url, ...input }, { workspace: { shell: { env } } })).run({ signal });
}

test('gives Markdown with whole links, and without scripts, styles, menus or inline pictures', async () => {
  const html = `<!doctype html><style>p{color:red}</style><script>track("</div>")</script><nav><a href="/">Home</a></nav>
    <h1>Caf&eacute;</h1><p>See <a href="../api?a=1&amp;b=2">the API</a><img alt="dot" src="data:image/png;base64,AAAA"></p>
    <pre><code class="language-js">if (a &lt; b) {\n  go();\n}</code></pre><table><tr><th>k<th>v<tr><td>1<td>2</table>`;
  const { url } = await page(html);
  expect((await get(`${url}/docs/guide/start`)).text).toBe(
    `[Menus are left out. format=html has them.]\n# Café\n\nSee [the API](${url}/docs/api?a=1&b=2)\n\n\`\`\`js\nif (a < b) {\n  go();\n}\n\`\`\`\n\n| k | v |\n| --- | --- |\n| 1 | 2 |`,
  );
  expect((await get(url, { format: 'html' })).text).toBe(html);
});

test('a page that the converter cannot finish ends at the time limit, or on Stop', async () => {
  const html = '<blockquote>x'.repeat(700_000);
  const base = new URL('http://127.0.0.1/');
  await expect(markdownOf(html, base, AbortSignal.timeout(200))).rejects.toThrow('aborted');
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const converting = markdownOf(html, base, new AbortController().signal);
  vi.advanceTimersByTime(20_000);
  await expect(converting).rejects.toThrow('it took over 20 s. format=html');
});

test('links start where the page says', async () => {
  const { url } = await page('<head><base target=_top href="/v2/"></head><a href="api.html">API</a>');
  expect((await get(`${url}/docs/start`)).text).toBe(`[API](${url}/v2/api.html)`);
});

test.each([
  ['the header', iconv.encode('<p>日本語', 'shift_jis'), 'text/html; charset="Shift_JIS"', '日本語'],
  ['a meta tag', iconv.encode('<meta charset=koi8-r><p>Привет', 'koi8-r'), 'text/html', 'Привет'],
  ['a byte order mark', Buffer.from('\ufeffnaïve', 'utf16le'), 'text/plain; charset=utf-8', 'naïve'],
  ['the web meaning of Latin-1', Buffer.from([0x93, 0x80, 0x94]), 'text/plain; charset=iso-8859-1', '“€”'],
  ['nothing, in source code', '<meta charset=koi8-r> é', 'application/octet-stream', '<meta charset=koi8-r> é'],
  ['nothing, with no type', '<html><h1>é</h1>', '', '# é'],
  ['an unknown label', '{"a":"é"}', 'application/json; charset=nonsense', '{"a":"é"}'],
])('takes the charset from %s', async (_, body, type, text) => {
  expect((await get((await page(body, type)).url)).text).toBe(text);
});

test('the parts of a long page add up to the page', async () => {
  const body = Array.from({ length: 5000 }, (_, index) => `line ${index} 😀`).join('\n');
  const { url } = await page(body, 'text/plain');
  let whole = '';
  for (let offset = 0; offset !== undefined; ) {
    const { text } = await get(url, { offset });
    expect(text.length).toBeLessThan(20_100);
    const [, part, next] = /^(.*?)(?:\n\[\d+ more characters.*offset=(\d+)\.\])?$/s.exec(text);
    whole += part;
    offset = next && Number(next);
  }
  expect(whole).toBe(body);
  expect((await get(url, { offset: 1e6 })).text).toBe(`[The page ends at offset ${body.length}.]`);
});

test.each(['ftp://127.0.0.1/a', 'data:text/plain,a', 'not an address', 'http://me:pw@127.0.0.1/'])(
  'refuses %s before any decision',
  (url) => expect(webFetchTool.prepare({ url }, {})).rejects.toThrow(/^url must/),
);

test('refuses binary content, by its type or its bytes', async () => {
  await expect(get((await page('%PDF', 'application/pdf')).url)).rejects.toThrow('application/pdf, not text');
  await expect(get((await page('a\0b', 'text/plain')).url)).rejects.toThrow('binary');
});

test('limits the size after decompression', async () => {
  const packed = gzipSync(Buffer.alloc(11 * 2 ** 20, 'a'));
  const { url } = await site((response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(packed));
  await expect(get(url)).rejects.toThrow('larger than 10 MB');
});

test('goes through the proxy that the variables name, but not to this computer', async () => {
  const proxy = await site((response) =>
    response.writeHead(200, { 'content-encoding': 'br' }).end(brotliCompressSync('Far')),
  );
  const textOf = async (url) => (await get(url, {}, undefined, { HTTP_PROXY: proxy.url })).text;
  expect([await textOf('http://docs.test/a'), await textOf((await page('Near')).url)]).toEqual(['Far', 'Near']);
  expect(proxy.paths).toEqual(['http://docs.test/a']);
});

test('names a failure', async () => {
  const { url } = await page('<p>No such page', 'text/html', 404);
  expect(await get(url)).toEqual({ text: 'HTTP 404 Not Found\nNo such page', status: 'error' });
  await expect(get((await page('', 'image/png', 404)).url)).rejects.toThrow('HTTP 404');
  await expect(get((await site((response) => response.destroy())).url)).rejects.toThrow('socket hang up');
});

test('follows redirects within the host, but not for ever', async () => {
  const { url, paths } = await site((response, { url }) =>
    url === '/new' ? response.end('Here') : redirect(response, url === '/old' ? '/new' : '/loop'),
  );
  expect((await get(`${url}/old#part`)).text).toBe('Here');
  expect(paths).toEqual(['/old', '/new']);
  await expect(get(`${url}/loop`)).rejects.toThrow('more than 10 times');
});

test('Stop ends a download and its connection', async () => {
  const { url, server } = await site((response) => response.write('start'));
  const stop = new AbortController();
  const fetching = expect(get(url, {}, stop.signal)).rejects.toThrow('stopped');
  const [, response] = await once(server, 'request');
  stop.abort();
  await Promise.all([fetching, once(response, 'close')]);
});

test('a page that never ends times out', async () => {
  const { url, server } = await site((response) => response.write('start'));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const fetching = expect(get(url)).rejects.toThrow('over 30 s');
  await once(server, 'request');
  vi.advanceTimersByTime(30_000);
  await fetching;
});

test('a redirect to another host is a new decision', async () => {
  const other = await page('Private');
  const first = await site((response) => redirect(response, `${other.url}/there`));
  const asked = [];
  const canUseTool = async (_, input) => {
    asked.push(input.url);
    return input.url === first.url ? { behavior: 'allow', updatedInput: input } : { behavior: 'deny', message: 'No.' };
  };
  const steps = [first.url, `${other.url}/there`].map((url) => call('web_fetch', { url, prompt: 'Read it' }));
  const { results } = await runTask(scratchFolder(), steps, { canUseTool });
  expect(results[0]).toContain(`call web_fetch with ${other.url}/there`);
  expect(asked).toEqual([first.url, `${other.url}/there`]);
  expect(other.paths).toEqual([]);
});
