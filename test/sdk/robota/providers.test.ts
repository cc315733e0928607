import { inspect } from 'node:util';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { AnthropicProvider, OpenAIProvider } from '../../../src/sdk/robota/index.js';
import { anthropicServer } from '../../support/anthropic-server.js';
import { call, chunk, KEY, modelServer, refuse, say, stall, stream } from '../../support/model-server.js';
import { responsesServer } from '../../support/responses-server.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { answer, scratchHome, scripted, startQuery, startSession, use } from './support.js';

let home: string;
beforeEach(() => {
  home = scratchHome();
});

const at = (server) => ({ apiKey: KEY, baseURL: server.url });
const anthropicAt = (server) => ({ apiKey: KEY, baseURL: new URL(server.url).origin });
const wrapped = (inner) => ({ name: 'wrapper', chat: (messages, options) => inner.chat(messages, options) });
const HELLO = [{ role: 'user', content: 'Hello' }];

describe.each([
  ['Anthropic', anthropicServer, (server) => new AnthropicProvider(anthropicAt(server))],
  [
    "Anthropic's client",
    anthropicServer,
    (server) => new AnthropicProvider({ client: new Anthropic(anthropicAt(server)) }),
  ],
  ['chat completions', modelServer, (server) => new OpenAIProvider(at(server))],
  ["OpenAI's client", responsesServer, (server) => new OpenAIProvider({ client: new OpenAI(at(server)) })],
  ['Responses', responsesServer, (server) => new OpenAIProvider({ ...at(server), apiSurface: 'responses' })],
])('%s', (_, startServer, providerAt) => {
  test('drives a session, and its key reaches neither a command nor the model', async () => {
    vi.stubEnv('MY_HEADER', `Bearer ${KEY}`);
    const server = await startServer(
      call('run_shell_command', { command: 'node -p "process.env.MY_HEADER"' }),
      call('read_file', { file_path: 'notes.txt' }),
      say('All ', 'done.'),
    );
    const provider = providerAt(server);
    const deltas = [];
    const query = startQuery(provider, {
      cwd: scratchFolder({ 'notes.txt': `The key is ${KEY}` }),
      model: 'scripted',
      permissionMode: 'bypassPermissions',
      onTextDelta: (delta) => deltas.push(delta),
    });
    expect(await query('Go.')).toBe('All done.');
    expect(deltas).toEqual(['All ', 'done.']);
    expect(server.toolResults()).toEqual([expect.stringContaining('undefined'), expect.stringContaining('hidden')]);
    expect(JSON.stringify(server.requests) + inspect(provider, { depth: null })).not.toContain(KEY);
  });

  test('chat() carries a call and its result', async () => {
    const server = await startServer(call('add', { a: 1, b: 2 }), say('It is ', '3.'));
    const provider = providerAt(server);
    const onTextDelta = vi.fn();
    const tools = [{ name: 'add', description: 'Adds.', parameters: { type: 'object', properties: {} } }];
    const messages = [{ role: 'system', content: 'Be exact.' }, ...HELLO];
    const first = await provider.chat(messages, { model: 'scripted', tools });
    expect(first).toMatchObject({
      content: null,
      toolCalls: [{ function: { name: 'add', arguments: '{"a":1,"b":2}' } }],
    });
    messages.push(first, { role: 'tool', toolCallId: first.toolCalls[0].id, content: '3' });
    const second = await provider.chat(messages, { model: 'scripted', tools, onTextDelta });
    expect(second).toMatchObject({
      role: 'assistant',
      content: 'It is 3.',
      usage: { inputTokens: 100, outputTokens: 10 },
    });
    expect(onTextDelta.mock.calls).toEqual([['It is '], ['3.']]);
    expect(server.toolResults()).toEqual(['3']);
    expect(JSON.stringify(server.requests[1])).toContain('Be exact.');
  });
});

test.each([
  ['itself', (provider) => provider],
  ['wrapped', wrapped],
])('AnthropicProvider, %s, hands back signed thinking and marks the cache', async (_, wrap) => {
  const server = await anthropicServer({ ...call('list_directory', {}), thought: 'Look first.' }, say('Done.'));
  await startQuery(wrap(new AnthropicProvider({ ...anthropicAt(server), effort: 'low' })))('Go.');
  const { model, thinking, system, messages } = server.requests[1];
  expect([model, thinking.type]).toEqual(['claude-opus-4-5', 'adaptive']);
  expect(messages[1].content[0]).toMatchObject({ type: 'thinking', thinking: 'Look first.' });
  expect(system[0]).toHaveProperty('cache_control');
});

test('the window is reported once the server has stated it', async () => {
  const server = await anthropicServer(say('one'), call('read_file', { file_path: 'long' }), say('two'));
  const cwd = scratchFolder({ long: 'some words\n'.repeat(1500) });
  const session = startSession(new AnthropicProvider(anthropicAt(server)), { cwd, model: 'scripted' });
  expect((await answer(session, '1')).contextState).toEqual({ usedTokens: 110 });
  expect((await answer(session, '2')).contextState).toMatchObject({ maxTokens: 200_000, usedPercentage: 0.055 });
});

test('an overridden chat() is called, and the key stays masked', async () => {
  const server = await modelServer(call('read_file', { file_path: 'a' }), say('Done.'));
  let calls = 0;
  class Counting extends OpenAIProvider {
    chat(messages, options) {
      calls++;
      return super.chat(messages, options);
    }
  }
  await startQuery(new Counting(at(server)), { cwd: scratchFolder({ a: KEY }), model: 'scripted' })('Go.');
  expect(calls).toBe(2);
  expect(server.toolResults()[0]).toContain('[secret hidden]');
});

test("another provider's apiKey is masked too", async () => {
  const provider = Object.assign(scripted(use('read_file', { file_path: 'a' }), 'Done.'), { apiKey: KEY });
  await startQuery(provider, { cwd: scratchFolder({ a: KEY }) })('Go.');
  expect(provider.results()[0]).toContain('[secret hidden]');
});

test('a reply that breaks off is retried, and no text comes twice', async () => {
  const server = await modelServer(stream(chunk({ content: 'Hello' })), say('Hello there'));
  const deltas = [];
  const query = startQuery(new OpenAIProvider(at(server)), {
    model: 'scripted',
    onTextDelta: (text) => deltas.push(text),
  });
  expect(await query('Go.')).toBe('Hello there');
  expect(deltas).toEqual(['Hello', ' there']);
});

test("the saved model is asked only of its own server, and after the provider's default", async () => {
  const [mine, other] = [await modelServer(say('a'), say('b')), await modelServer(say('c'))];
  const profiles = { mine: { baseUrl: mine.url, model: 'saved' } };
  writeFiles(home, { 'settings.json': JSON.stringify({ profiles, defaultProfile: 'mine' }) });
  for (const options of [at(mine), { ...at(mine), defaultModel: 'own' }, at(other)]) {
    await startQuery(new OpenAIProvider(options))('Go.');
  }
  expect([...mine.requests, ...other.requests].map(({ model }) => model)).toEqual(['saved', 'own', 'claude-opus-4-5']);
});

test('options reach the request', async () => {
  const server = await responsesServer(say('{}'));
  vi.stubEnv('OPENAI_BASE_URL', server.url);
  const provider = new OpenAIProvider({
    apiKey: KEY,
    defaultModel: 'm',
    responseFormat: 'json_object',
    reasoning: { effort: 'low' },
  });
  await provider.chat([{ role: 'user', content: 'Answer in JSON.' }], { maxTokens: 50 });
  expect(server.requests[0]).toMatchObject({
    model: 'm',
    max_output_tokens: 50,
    reasoning: { effort: 'low' },
    text: { format: { type: 'json_object' } },
  });
});

test('chat() rejects on an abort, a silence and a refusal, and never quotes the key', async () => {
  const server = await modelServer(stall('So far'), stall(), refuse(400, { message: `Bad request from ${KEY}` }));
  const chat = (options, more = {}) =>
    new OpenAIProvider({ ...at(server), ...more }).chat(HELLO, { model: 'm', ...options });
  const controller = new AbortController();
  await expect(chat({ signal: controller.signal, onTextDelta: () => controller.abort() })).rejects.toThrow('aborted');
  await expect(chat({}, { timeout: 2000 })).rejects.toThrow('for 2 s');
  const error = await chat().catch((error) => error);
  expect(error.message).toContain('Bad request');
  expect(inspect(error)).not.toContain(KEY);
  await expect(chat({ toolChoice: 'required' })).rejects.toThrow('Invalid toolChoice');
});

test.each([
  ['apiKey', undefined],
  ['client', {}],
  ['executor', {}],
  ['organization', 'org'],
  ['jsonSchema', {}],
  ['strictTools', true],
  ['store', true],
  ['includeStreamUsage', false],
])('a bad or unsupported %s is refused by name', (name, value) => {
  expect(() => new OpenAIProvider({ apiKey: KEY, [name]: value })).toThrow(`Invalid ${name}`);
});
