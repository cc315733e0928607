import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { runTask } from '../../support/task.js';
import { openChat, withBubblewrap } from './support.js';

const SERVER = `
const [word, port, host] = process.argv.slice(2);
require('node:http').createServer((request, response) => {
  response.write(word);
  request.pipe(response);
}).listen(port, host, () => require('node:fs').writeFileSync('/tmp/up', ''));`;
const UNTIL_UP = 'until [ -e /tmp/up ]; do sleep 0.05; done; rm /tmp/up';

async function listening() {
  const server = createServer();
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, port: server.address().port };
}

const answerOf = async (url, body = '') => (await fetch(url, { method: 'POST', body })).text();

withBubblewrap('a server in the sandbox', () => {
  test("is reached by its chat's commands and by the user, while another chat uses the same port", async () => {
    const { server, port } = await listening();
    await once(server.close(), 'close');
    const root = scratchFolder({ 's.js': SERVER });
    const [first, second] = [await openChat(root), await openChat(root)];
    const ask = `node -e 'fetch("http://127.0.0.1:${port}").then((r) => r.text()).then(console.log)'`;

    const started = await first.run(`node s.js one ${port} 127.0.0.1 & ${UNTIL_UP}`);
    const url = `http://127.0.0.1:${port}`;
    expect(started.detail.servers).toEqual([{ port, url }]);
    expect([started.text, ...first.notices()]).toEqual([expect.stringContaining(url), expect.stringContaining(url)]);
    expect((await second.run(ask)).text).toContain('only the servers that your commands started');

    const [other] = (await second.run(`setsid node s.js two ${port} 0.0.0.0 & ${UNTIL_UP}`)).detail.servers;
    expect([(await first.run(ask)).text, (await second.run(ask)).text]).toEqual(['one', 'two']);
    const body = 'x'.repeat(2 ** 20);
    expect([await answerOf(url), (await answerOf(other.url, body)).length]).toEqual(['one', body.length + 3]);

    await first.use('background_command', { id: 1, stop: true });
    await second.session.close();
    for (const gone of [url, other.url]) await expect(answerOf(gone)).rejects.toThrow();
  });

  test("serves a draft's files to the next command, and the library's user is told", async () => {
    const steps = [
      call('write_file', { file_path: 's.js', content: SERVER }),
      call('run_shell_command', { command: `node s.js draft 3000 127.0.0.1 & ${UNTIL_UP}` }),
      call('run_shell_command', {
        command: `node -e 'http.get("http://127.0.0.1:3000", (r) => r.pipe(process.stdout))'`,
      }),
      call('run_shell_command', { command: 'ls -A' }),
    ];
    const { results, result } = await runTask(scratchFolder(), steps, { draft: true });
    expect(results.slice(2)).toEqual(['draft', 's.js']);
    expect(result.notices).toEqual([expect.stringMatching(/port 3000.*http:\/\/127\.0\.0\.1:\d+$/)]);
  });

  test('is announced when it listens only after the turn, on a free port if its own is taken', async () => {
    const { port } = await listening();
    const root = scratchFolder({ 's.js': SERVER });
    const chat = await openChat(root);
    await chat.run(`(until [ -e go ]; do sleep 0.05; done; node s.js late ${port} localhost) &`);
    expect(chat.notices()).toEqual([]);
    writeFileSync(join(root, 'go'), '');
    await expect.poll(chat.notices, { timeout: 20_000 }).toEqual([expect.stringContaining(`port ${port}`)]);
    expect(await answerOf(/http:\S+/.exec(chat.notices()[0])[0])).toBe('late');
  });
});
