import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { query } from '../../src/index.js';
import type { Suite } from '../support/figure.js';
import { LAST_ANSWER, writeChat } from '../support/long-chat.js';
import { median, timed } from '../support/timing.js';

const JOURNAL_BYTES = 50 * 1024 * 1024;
const RUNS = 9;
const ANSWER = { choices: [{ index: 0, delta: { content: 'Here.' }, finish_reason: 'stop' }] };

/** From `query({ resume })` until its first request has reached a server, beside reading and parsing the journal. */
export const run: Suite = async (scratch) => {
  const [home, cwd] = [join(scratch, 'home'), join(scratch, 'project')];
  mkdirSync(cwd);
  const { path, sessionId, records } = writeChat(home, cwd, JOURNAL_BYTES, { checkpoints: true });

  let arrival = { time: 0, body: '' };
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const body = await text(request);
    arrival = { time: performance.now(), body };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(ANSWER)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const env = { DECKHAND_HOME: home, OPENAI_BASE_URL: url, OPENAI_API_KEY: 'bench', OPENAI_MODEL: 'scripted' };

  async function resume(checkpoints: boolean): Promise<number> {
    const start = performance.now();
    for await (const message of query({ prompt: 'Go on.', options: { cwd, env, resume: sessionId, checkpoints } })) {
      if (message.type === 'result' && message.is_error) throw new Error(JSON.stringify(message));
    }
    const isWhole = arrival.time > start && arrival.body.includes('Task 0:') && arrival.body.includes(LAST_ANSWER);
    if (!isWhole) throw new Error('The chat was not resumed.');
    return arrival.time - start;
  }

  const times = { floor: [] as number[], plain: [] as number[], undoable: [] as number[] };
  try {
    for (let count = 0; count < RUNS; count++) {
      times.floor.push(await timed(() => readAndParse(path)));
      times.plain.push(await resume(false));
      times.undoable.push(await resume(true));
    }
  } finally {
    server.close();
    server.closeAllConnections();
  }
  const [floor, plain, undoable] = [median(times.floor), median(times.plain), median(times.undoable)];
  return [
    { name: 'rounds in the journal', value: records.filter(({ type }) => type === 'assistant').length },
    { name: 'read and parse, ms', value: floor },
    { name: 'resume, ms', value: plain },
    { name: 'resume with checkpoints, ms', value: undoable },
    { name: 'resume ÷ read and parse', value: plain / floor, atMost: 3 },
    { name: 'resume with checkpoints ÷ read and parse', value: undoable / floor, atMost: 3 },
  ];
};

function readAndParse(path: string): unknown[] {
  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  return lines.map((line) => JSON.parse(line));
}
