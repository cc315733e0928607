import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { download, Refused } from '../../scripts/start/download.js';
import { scratchFolder } from '../support/scratch.js';
import { serve, sha256 } from './support.js';

const BODY = 'abcdefghij';

function target(server, files = {}) {
  const folder = scratchFolder(files);
  return { folder, url: server.url, path: join(folder, 'model'), sha256: sha256(BODY) };
}

function withRanges(request, response) {
  const from = Number(/\d+/.exec(request.headers.range ?? '0')[0]);
  if (from >= BODY.length) response.writeHead(416).end();
  else response.writeHead(from > 0 ? 206 : 200).end(BODY.slice(from));
}

test('follows a redirect, reports progress, and fetches only once', async () => {
  const server = await serve((request, response) =>
    request.url === '/' ? response.writeHead(302, { location: '/store' }).end() : response.end(BODY),
  );
  const progress = [];
  const file = { ...target(server), onProgress: (bytes) => progress.push(bytes) };
  await download(file);
  await download(file);
  expect(readFileSync(file.path, 'utf8')).toBe(BODY);
  expect(readdirSync(file.folder)).toEqual(['model']);
  expect(progress.at(-1)).toBe(BODY.length);
  expect(server.requests).toHaveLength(2);
});

test.each([
  ['goes on from what an earlier run left', withRanges, 'abcd'],
  ['finishes when an earlier run left all of it', withRanges, BODY],
  ['starts again when the server ignores ranges', (_, response) => response.end(BODY), 'abcd'],
])('%s', async (_, handle, left) => {
  const server = await serve(handle);
  const file = target(server, { 'model.part': left });
  await download(file);
  expect(readFileSync(file.path, 'utf8')).toBe(BODY);
  expect(server.requests).toEqual([{ url: '/', range: `bytes=${left.length}-` }]);
});

const cut = (_, response) => response.writeHead(200, { 'content-length': 10 }).write('abcd', () => response.destroy());

test('tries again after a cut', async () => {
  const file = target(await serve((request, response, count) => (count === 1 ? cut : withRanges)(request, response)));
  await download(file);
  expect(readFileSync(file.path, 'utf8')).toBe(BODY);
});

test('goes on after any number of cuts that each get further', async () => {
  const server = await serve((request, response) => {
    const from = Number(/\d+/.exec(request.headers.range ?? '0')[0]);
    response
      .writeHead(from > 0 ? 206 : 200, { 'content-length': BODY.length - from })
      .write(BODY.slice(from, from + 2));
    // The cut waits until those bytes are on disk, as it may take what is still on its way with it.
    const written = () => readFileSync(`${file.path}.part`).length > from;
    if (from + 2 < BODY.length)
      void vi.waitFor(() => expect(written()).toBe(true), 20_000).then(() => response.destroy());
    else response.end();
  });
  const file = target(server);
  await download(file);
  expect([readFileSync(file.path, 'utf8'), server.requests.length]).toEqual([BODY, 5]);
});

test('a download that is always cut never counts as done, even with no checksum', async () => {
  const file = { ...target(await serve(cut)), sha256: undefined };
  await expect(download(file)).rejects.toThrow(/Could not download/);
  expect(readdirSync(file.folder)).not.toContain('model');
});

test('a refusal is not tried again', async () => {
  const server = await serve((_, response) => response.writeHead(403).end('Forbidden'));
  await expect(download(target(server))).rejects.toThrow(Refused);
  expect(server.requests).toHaveLength(1);
});

test('wrong content is discarded', async () => {
  const file = target(await serve((_, response) => response.end('<html>Sign in to this network</html>')));
  await expect(download(file)).rejects.toThrow(/checksum/);
  expect(readdirSync(file.folder)).toEqual([]);
});
