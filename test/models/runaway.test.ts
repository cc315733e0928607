import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { expect, test } from 'vitest';
import { call, chunk, say } from '../support/model-server.js';
import { Chat, connect, serve, start } from './support.js';

const SENTENCE = 'I will now fix the bug in the file. ';
const counting = (n) => `${n} `.repeat(10_000);
const fragment = (index, name, text) => chunk({ tool_calls: [{ index, function: { name, arguments: text } }] });

test.each([
  ['one sentence', () => chunk({ content: SENTENCE }), /same words/],
  ['one sentence of Chinese', () => chunk({ content: '我现在修复这个错误。' }), /same words/],
  ['one thought', () => chunk({ reasoning_content: SENTENCE }), /same words/],
  ['one written call', () => chunk({ content: '<tool_call>{"name":"read_file"}</tool_call>' }), /same words/],
  ['text', (n) => chunk({ content: counting(n) }), /8,000,000 characters/],
  ['thinking', (n) => chunk({ reasoning_content: counting(n) }), /8,000,000 characters/],
  ['arguments', (n) => fragment(0, n ? undefined : 'write_file', counting(n)), /8,000,000 characters/],
  ['calls', (n) => fragment(n, 'read_file', '{}'), /1,000 tool calls/],
  ['one event', (n) => (n ? 'x'.repeat(2 ** 20) : 'data: '), /event of more than 32 MiB/],
])('%s without end is cut short, and the request is closed', async (_, piece, message) => {
  const streams = [];
  const origin = await serve((_, response) => {
    function* pieces() {
      for (let n = 0; ; n++) yield piece(n);
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    streams.push(pipeline(Readable.from(pieces()), response).catch(() => 'closed'));
  });
  await expect(new Chat(await connect(origin)).ask()).rejects.toThrow(message);
  expect(await Promise.all(streams)).toEqual(['closed']);
});

const LINES = 'the same line of a fixture\n'.repeat(2000);

test.each([
  ['a table', '| not yet run | no result so far |\n'.repeat(1000)],
  ['rows of figures', '0,0,0,0\n'.repeat(5000)],
  ['a numbered list', Array.from({ length: 1000 }, (_, n) => `${n}. ${SENTENCE}\n`).join('')],
  ['a fenced file', `\`\`\`\n${LINES}\`\`\``],
  ['a sentence a hundred times', SENTENCE.repeat(100)],
])('%s is no runaway', async (_, text) => {
  const { chat } = await start([say(...text.match(/.{1,100}/gs))]);
  expect((await chat.ask()).text).toBe(text);
});

test('a file of equal lines can be written, by either kind of call', async () => {
  const written = `<function=write_file><parameter=content>${LINES}</parameter></function>`;
  const { chat } = await start([call('write_file', { content: LINES }), say(...written.match(/.{1,100}/gs))]);
  for (const reply of [await chat.ask(), await chat.answer()]) {
    expect(JSON.parse(reply.calls[0].arguments).content.trim()).toBe(LINES.trim());
  }
});
