// What test/real-servers showed of real servers, replayed so that it is checked without them.
import { expect, test } from 'vitest';
import { chunk, DONE, event, stream } from '../support/model-server.js';
import { sendJson } from '../support/scripted-server.js';
import { Chat, connect, serve } from './support.js';

test.each([
  [4096, 4096, true],
  [4096, 4095, true],
  [8192, 4096, false],
])('in a context of %i, a prompt counted as %i tokens was cut: %s', async (context_length, prompt_tokens, cut) => {
  const origin = await serve((request, response) => {
    if (request.url === '/api/ps') return sendJson(response, 200, { models: [{ name: 'scripted', context_length }] });
    if (request.method === 'GET') return sendJson(response, 404, {});
    stream(chunk({ content: 'Hi.' }, 'stop') + event({ usage: { prompt_tokens } }) + DONE)(response);
  });
  // Too short for its length alone to show the cut.
  const asking = new Chat(await connect(origin)).ask('if (ready) start(engine);\n'.repeat(600));
  if (cut) await expect(asking).rejects.toMatchObject({ kind: 'context_full', contextLimit: context_length });
  else expect((await asking).text).toBe('Hi.');
});

test.each([
  [3, 'length'],
  [2, undefined],
])('a "completed" response of %i tokens out of 3 is cut off by: %s', async (output_tokens, cutOff) => {
  const completed = { status: 'completed', usage: { input_tokens: 50, output_tokens } };
  const events = [
    { type: 'response.output_text.delta', delta: 'Sure, here' },
    { type: 'response.completed', response: completed },
  ];
  const origin = await serve((_, response) => stream(events.map(event).join(''))(response));
  const chat = new Chat(await connect(origin, 'openai-responses', { maxTokens: 3 }));
  expect((await chat.ask()).cutOff).toBe(cutOff);
});
