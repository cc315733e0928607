import { describe, expect, test } from 'vitest';
import { addUsage, NO_USAGE } from '../../src/protocol/usage.js';
import { chunk, DONE, event, say, stream } from '../support/model-server.js';
import { named, sendJson } from '../support/scripted-server.js';
import { callsOf, connect, deltas, start } from './support.js';

const A = '{"file_path":"a"}';
const B = '{"file_path":"b"}';
const piece = (name, args, more = {}) => ({ ...more, function: { name, arguments: args } });
const fragments = (...list) => deltas(...list.map((fragment) => ({ tool_calls: [fragment] })));
const read = (args, more) => piece('read_file', args, more);

describe('tool calls in pieces', () => {
  test.each(
    Object.entries({
      'ids and no index': [read(A, { id: 'x' }), read(B, { id: 'y' })],
      'a null index': [read(A, { id: 'x', index: null }), read(B, { id: 'y', index: null })],
      'both at index 0': [read(A, { id: 'x', index: 0 }), read(B, { id: 'y', index: 0 })],
      'one id twice': [read(A, { id: 'x', index: 0 }), read(B, { id: 'x', index: 0 })],
      'neither id nor index': [read(''), piece(undefined, A), read(''), piece(undefined, B)],
      'empty ids and names': [
        read('{"file_', { id: 'x', index: 0 }),
        piece('', 'path":"a"}', { id: '', index: 0 }),
        read(B, { id: 'y', index: 1 }),
        piece('', '', { id: '', index: 2 }),
      ],
      'a fresh id on each piece': [
        read('', { id: 'x', index: 0 }),
        piece(undefined, A, { id: 'z', index: 0 }),
        read(B, { id: 'y', index: 1 }),
      ],
      'the name on each piece': [
        read('{"file_', { index: 0 }),
        read('path":"a"}', { index: 0 }),
        read('', { index: 0 }),
        read(B, { index: 1 }),
      ],
      interleaved: [
        read('', { id: 'x', index: 0 }),
        read('', { id: 'y', index: 1 }),
        piece(null, B, { index: 1 }),
        piece(null, A, { index: 0 }),
      ],
      'a stand-in before the arguments': [
        read('{}', { id: 'x', index: 0 }),
        piece(null, A, { index: 0 }),
        read(B, { id: 'y', index: 1 }),
      ],
      'objects as arguments': [read({ file_path: 'a' }, { id: 'x' }), read({ file_path: 'b' }, { id: 'y' })],
    }),
  )('%s', async (_, list) => {
    const { chat } = await start([fragments(...list), say('Done.')]);
    expect(callsOf(await chat.ask())).toEqual([
      ['read_file', { file_path: 'a' }],
      ['read_file', { file_path: 'b' }],
    ]);
    await chat.answer();
  });

  test('empty arguments go back as an object', async () => {
    const { chat, server } = await start([fragments(read('', { id: 'x' })), say('Done.')]);
    await chat.ask();
    await chat.answer();
    expect(server.requests[1].messages[2].tool_calls[0].function.arguments).toBe('{}');
  });
});

describe('thinking', () => {
  test.each(
    Object.entries({
      reasoning_content: [{ reasoning_content: 'Hm.' }, { content: 'Yes.' }],
      reasoning: [{ reasoning: 'Hm.' }, { content: 'Yes.' }],
      'both fields': [{ reasoning: 'Hm.', reasoning_content: 'Hm.' }, { content: 'Yes.' }],
      'content parts': [
        { content: [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }] },
        { content: 'Yes.' },
      ],
      'split tags': [...'\n<think>Hm.</think>\n\nYes.'].map((content) => ({ content })),
    }),
  )('in %s', async (_, list) => {
    const { chat } = await start([deltas(...list)]);
    expect(await chat.ask()).toMatchObject({ thinking: 'Hm.', text: 'Yes.' });
  });

  test.each([
    ['They want a sum.</think>It is 4.', 'They want a sum.'],
    ['Not `</think>` yet.\n</think>\n\nIt is 4.', 'Not `</think>` yet.\n'],
    ['read_file(file_path="a")\nNo need.</think>It is 4.', 'read_file(file_path="a")\nNo need.'],
  ])('in %j, which has no opening tag', async (text, thinking) => {
    const { chat } = await start([say(text), say(...text)]);
    for (const _ of ['whole', 'split'])
      expect(await chat.ask()).toMatchObject({ thinking, text: 'It is 4.', calls: [] });
  });

  test("a closing tag in a written call's arguments is data", async () => {
    const { chat } = await start([say(...'write_file(content="a.</think>b")')]);
    expect(await chat.ask()).toMatchObject({ thinking: '', calls: [{ arguments: '{"content":"a.</think>b"}' }] });
  });

  test.each([
    'Write <think>x</think> there.',
    '<th',
    '<thing>',
    'It ends in `</think>`.',
    'It ends in </think> or "</think>".',
    '```\n</think>\n```',
  ])('%s is an answer', async (text) => {
    const { chat } = await start([say(...text)]);
    expect(await chat.ask()).toMatchObject({ thinking: '', text });
  });

  test('goes back beside calls, and not beside answers', async () => {
    const steps = [
      deltas({ reasoning_content: 'Hm.' }, { tool_calls: [read(A, { id: 'x' })] }),
      deltas({ reasoning_content: 'So.' }, { content: 'Done.' }),
      say('Ok.'),
    ];
    const { chat, server } = await start(steps);
    await chat.ask();
    await chat.answer();
    await chat.ask();
    expect(server.requests[2].messages.flatMap((message) => message.reasoning_content ?? [])).toEqual(['Hm.']);
  });

  test("Gemini's and OpenRouter's signatures go back unchanged, to that provider alone", async () => {
    const extra_content = { google: { thought_signature: 'c2ln' } };
    const detail = (more) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...more }] });
    const reply = deltas(detail({ text: 'H' }), detail({ text: 'm.' }), detail({ signature: 'abc' }), {
      tool_calls: [read(A, { id: 'x', extra_content }), read(B, { id: 'y' })],
    });
    const { chat, server } = await start([reply, say('Done.')]);
    await chat.ask();
    chat.model = await connect(server.url);
    await chat.answer();
    const sent = server.requests[1].messages[2];
    expect(sent.tool_calls.map((call) => call.extra_content)).toEqual([extra_content, undefined]);
    expect(sent.reasoning_details).toEqual(detail({ text: 'Hm.', signature: 'abc' }).reasoning_details);

    const other = await start([say('Ok.')]);
    chat.model = other.chat.model;
    await chat.ask();
    expect(JSON.stringify(other.server.requests)).not.toMatch(/signature/);
  });
});

describe('usage', () => {
  const counted = (usage) =>
    stream(
      event({ choices: [] }) +
        event({ choices: [{}] }) +
        chunk({ content: 'Hi.' }, 'stop') +
        event({ choices: [], usage }) +
        DONE,
    );

  test.each([
    [
      { prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 9 }, cost: 0.5 },
      { cachedTokens: 60, cacheWriteTokens: 9, costUsd: 0.5 },
    ],
    [{ prompt_cache_hit_tokens: 64 }, { cachedTokens: 64 }],
    [{ total_tokens: 150 }, { outputTokens: 50 }],
    [{ cost: 0.01, is_byok: true }, {}],
  ])('%j', async (given, expected) => {
    const { chat } = await start([counted({ prompt_tokens: 100, completion_tokens: 5, ...given })]);
    expect((await chat.ask()).usage).toEqual({ inputTokens: 100, cachedTokens: 0, outputTokens: 5, ...expected });
  });

  test('the Responses API names the same counts differently', async () => {
    const usage = {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 60, cache_write_tokens: 9 },
      output_tokens: 5,
    };
    const { chat } = await start([stream(named('response.completed', { response: { usage } }))], 'openai-responses');
    expect((await chat.ask()).usage).toEqual({
      inputTokens: 100,
      cachedTokens: 60,
      cacheWriteTokens: 9,
      outputTokens: 5,
    });
  });

  test('with none, it is estimated from the text alone', async () => {
    const { chat } = await start([counted(null)]);
    const { usage } = await chat.ask('x'.repeat(4000), {
      images: [{ mediaType: 'image/png', data: 'A'.repeat(99_000) }],
    });
    expect(usage.estimated).toBe(true);
    expect(Math.round(usage.inputTokens / 1000)).toBe(1);
  });

  test("Anthropic's input includes what its cache read and wrote", async () => {
    const usage = { input_tokens: 3, cache_read_input_tokens: 80, cache_creation_input_tokens: 17, output_tokens: 1 };
    const events =
      named('message_start', { message: { usage } }) +
      named('message_delta', {
        delta: { stop_reason: 'max_tokens' },
        usage: { output_tokens: 9, input_tokens: null },
      }) +
      named('message_stop');
    const { chat, server } = await start([stream(events)], 'anthropic');
    expect(await chat.ask()).toMatchObject({
      cutOff: 'length',
      usage: { inputTokens: 100, cachedTokens: 80, cacheWriteTokens: 17, outputTokens: 9 },
    });
    expect(server.requests[0]).toMatchObject({
      cache_control: { type: 'ephemeral' },
      system: [{ cache_control: { type: 'ephemeral' } }],
    });
  });

  test('a sum with an unknown cost has none', () => {
    const unknown = { inputTokens: 5, cachedTokens: 0, outputTokens: 1 };
    const known = { ...unknown, costUsd: 0.25 };
    const costOf = (...parts) => parts.reduce(addUsage, NO_USAGE).costUsd;
    expect([costOf(known, NO_USAGE, known), costOf(known, unknown, known), costOf(NO_USAGE)]).toEqual([
      0.5,
      undefined,
      undefined,
    ]);
  });
});

test.each([
  [
    'openai-chat',
    { choices: [{ message: { content: 'Hi.', tool_calls: [read(A, { id: 'x' })] }, finish_reason: 'tool_calls' }] },
  ],
  [
    'anthropic',
    {
      type: 'message',
      content: [
        { type: 'text', text: 'Hi.' },
        { type: 'tool_use', id: 'x', name: 'read_file', input: { file_path: 'a' } },
      ],
    },
  ],
  [
    'openai-responses',
    {
      object: 'response',
      output: [
        { type: 'message', content: [{ text: 'Hi.' }] },
        { type: 'function_call', call_id: 'x', name: 'read_file', arguments: A },
      ],
    },
  ],
])('%s may answer with no stream', async (format, body) => {
  const { chat } = await start([(response) => sendJson(response, 200, body)], format);
  expect(await chat.ask()).toMatchObject({ text: 'Hi.', calls: [{ name: 'read_file', arguments: A }] });
});

test.each(['length', 'model_length', 'model_context_window_exceeded'])(
  '%s marks a reply as cut off',
  async (reason) => {
    const { chat } = await start([stream(chunk({ content: 'Half' }, reason) + DONE)]);
    expect((await chat.ask()).cutOff).toBe('length');
  },
);

test.each([
  [3, 'length'],
  [2, undefined],
])(
  'a response of %i tokens out of 3, which Ollama calls completed, is cut off by: %s',
  async (output_tokens, cutOff) => {
    const response = { status: 'completed', usage: { input_tokens: 50, output_tokens } };
    const { chat } = await start([stream(named('response.completed', { response }))], 'openai-responses', {
      maxTokens: 3,
    });
    expect((await chat.ask()).cutOff).toBe(cutOff);
  },
);

test("Azure's filter annotations and OpenRouter's comments are passed over", async () => {
  const annotation = event({ object: '', choices: [{ finish_reason: null, content_filter_results: {} }], usage: null });
  const events = [
    event({ object: '', prompt_filter_results: [], choices: [], usage: null }),
    ': OPENROUTER PROCESSING\n\n',
    chunk({ content: 'Hi.' }),
    annotation,
    chunk({}, 'stop'),
    annotation,
    DONE,
  ];
  const { chat } = await start([stream(events.join(''))]);
  expect((await chat.ask()).text).toBe('Hi.');
});

test('Responses items that come only when done are read, and keep their phase', async () => {
  const done = (item) => named('response.output_item.done', { item });
  const events =
    done({ type: 'message', phase: 'commentary', content: [{ type: 'output_text', text: 'Hi.' }] }) +
    done({ type: 'function_call', call_id: 'x', name: 'read_file', arguments: A }) +
    named('response.completed', { response: {} });
  const { chat, server } = await start([stream(events), say('Done.')], 'openai-responses');
  expect(await chat.ask()).toMatchObject({ text: 'Hi.', calls: [{ arguments: A }] });
  await chat.answer();
  expect(server.requests[1]).toMatchObject({ store: false, input: [{}, { phase: 'commentary' }, {}, {}] });
});
