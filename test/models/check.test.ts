import { describe, expect, test } from 'vitest';
import { checkModel } from '../../src/models/check/check-model.js';
import { KeptModels } from '../../src/models/kept-models.js';
import { requestReply } from '../../src/models/request-reply.js';
import { call, chunk, DONE, event, KEY, modelServer, refuse, say, stall, stream } from '../support/model-server.js';
import { CALLS, COUNTS, deadAddress, HEALTHY, recalls } from './set-up-support.js';
import { FORMATS, NEVER, SERVERS } from './support.js';

const counted = (usage) =>
  stream(chunk({ content: 'No idea.' }, 'stop') + (usage ? event({ choices: [], usage }) : '') + DONE);
const modelAt = (endpoint, stated, kept = new KeptModels()) =>
  kept.get({ endpoint, models: { scripted: stated } }, 'scripted');

async function check({ url }, { stated, signal = NEVER, ...more } = {}) {
  const endpoint = { baseUrl: url, apiKey: KEY, ...more };
  const model = await modelAt(endpoint, stated);
  const { findings } = await checkModel({ model, endpoint, keyHint: 'Set X.' }, () => {}, signal);
  return Object.fromEntries(findings.map(({ step, status, text }) => [step, `${status}: ${text}`]));
}

const statuses = (findings) => Object.values(findings).map((line) => line.split(':')[0]);

test.each(FORMATS)('a sound model passes by %s, in four requests', async (format) => {
  const server = await SERVERS[format](...HEALTHY);
  expect(statuses(await check(server, { format }))).toEqual(Array(6).fill('ok'));
  expect(server.requests).toHaveLength(4);
});

test('a dead server fails the connection, and nothing else is claimed', async () => {
  const findings = await check({ url: await deadAddress() });
  expect(findings.Connection).toMatch(/^failed: .*Start the server/);
  expect(statuses(findings).slice(1)).toEqual(Array(5).fill('skipped'));
});

test('a key is judged by a reply, not by the list, and is never shown', async () => {
  const { Key } = await check(await modelServer(refuse(401, { message: `Bad key ${KEY}` })));
  expect(Key).toMatch(/^failed: The API key was refused.*Set X\.$/);
  expect(Key).not.toContain(KEY);
});

test('a reply in one piece is a warning, and an empty one a failure', async () => {
  expect((await check(await modelServer(say('1 2'), ...CALLS, recalls))).Streaming).toMatch(/^warning/);
  expect((await check(await modelServer(say(), ...CALLS, recalls))).Streaming).toMatch(/^failed/);
});

test.each([
  ['only talks', [say('I cannot.')], /^failed: The model did not call.*--jinja/],
  [
    'never stops',
    [stall(Array.from({ length: 900 }, (_, n) => `and on ${n}`).join(' '))],
    /^failed: The model did not call/,
  ],
  ['gives wrong arguments', [call('read_note', '{"title"')], /^failed: The model called the tool wrongly/],
  ['has its result refused', [CALLS[0], refuse(400, { message: 'Unknown role' })], /^failed: .*Unknown role/],
  [
    'takes tools only in the prompt',
    [
      refuse(400, { message: 'scripted does not support tools' }),
      say('<tool_call>{"name":"read_note","arguments":{"name":"harbour"}}</tool_call>'),
      CALLS[1],
    ],
    /^warning: .*described in the prompt/,
  ],
])('the tool call of a model that %s', async (_, steps, expected) => {
  const findings = await check(await modelServer(COUNTS, ...steps, recalls));
  expect(findings['Tool call']).toMatch(expected);
  expect(findings.Context).toMatch(/^ok/);
});

test.each([
  ['silently cut', [counted({ prompt_tokens: 4096, completion_tokens: 3 })], undefined, /^failed: .*4,096.*OLLAMA_/],
  ['counted whole', [counted({ prompt_tokens: 6050, completion_tokens: 3 })], undefined, /^ok/],
  ['neither counted nor recalled', [counted()], undefined, /^warning: .*may be too small/],
  ['refused', [refuse(400, { message: 'maximum context length is 4096' })], undefined, /^failed: .*Raise the context/],
  ['not sent to a tiny window', [], 4096, /^failed: .*4,096.*too small/],
  ['taken by a small window', [recalls], 8192, /^warning: .*8,192.*compacted often/],
])('a long prompt that is %s', async (_, steps, contextWindow, expected) => {
  const server = await modelServer(COUNTS, ...CALLS, ...steps);
  expect((await check(server, { stated: { contextWindow } })).Context).toMatch(expected);
});

test('a cancelled check gives no verdict and makes no further request', async () => {
  const controller = new AbortController();
  const server = await modelServer(COUNTS, () => controller.abort());
  await expect(check(server, { signal: controller.signal })).rejects.toThrow('aborted');
  expect(server.requests).toHaveLength(2);
});

describe('kept models', () => {
  const ask = (model, tools = []) =>
    requestReply(
      model,
      { system: '', messages: [{ role: 'user', text: 'Hi' }], tools },
      { signal: NEVER, claimCallId: () => true, emit() {} },
    );

  test('remember what their server refused', async () => {
    const server = await modelServer(refuse(400, { message: 'does not support tools' }), say('a'), say('b'));
    const kept = new KeptModels();
    const tools = [{ name: 't', description: 'd', parameters: { type: 'object' } }];
    for (const _ of [1, 2]) await ask(await modelAt({ baseUrl: server.url, apiKey: KEY }, {}, kept), tools);
    expect(server.requests.map((request) => 'tools' in request)).toEqual([true, false, false]);
  });

  test.each([
    ['stated prices', { input: 2, cachedInput: 1, output: 10 }, {}, 0.0026],
    ["the server's figure first", { input: 2, cachedInput: 1, output: 10 }, { cost: 0.5 }, 0.5],
    ['nothing where a price is missing', { input: 2, output: 10 }, {}, undefined],
  ])('cost by %s', async (_, prices, more, costUsd) => {
    const usage = { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 400 }, completion_tokens: 100 };
    const server = await modelServer(counted({ ...usage, ...more }));
    const reply = await ask(await modelAt({ baseUrl: server.url, apiKey: KEY }, { prices }));
    expect(reply.usage.costUsd).toBe(costUsd);
  });
});
