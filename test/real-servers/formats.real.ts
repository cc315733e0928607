import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { connectModel, listModels } from '../../src/models/connect.js';
import { WIRE_FORMATS } from '../../src/models/endpoint.js';
import { Permissions } from '../../src/permissions/permissions.js';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { Shell } from '../../src/workspace/shell/shell.js';
import { openSession } from '../support/session.js';
import { MODEL_NAME, startLlama, startOllama, WINDOW } from './servers.js';

const { signal } = new AbortController();

// One folder for all the tests, as its name is in the prompt, whose start the servers then read only once.
const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'real-')));
const workspace = { folders: [cwd], files: new DiskFiles(), shell: new Shell({ env: {}, outputFolder: cwd }) };
afterAll(() => rmSync(cwd, { recursive: true }));

// A token for each digit, and more of them than the template puts round a result.
const RESULT = '4817'.repeat(15);

// Simple enough that a failure is the format's, not the model's.
const portTool = {
  name: 'get_port',
  description: 'Get the port of a service.',
  kind: 'read',
  schema: z.object({ service: z.string() }),
  prepare: async ({ service }) => ({
    subject: service,
    effects: [],
    run: async () => ({ text: RESULT }),
  }),
};

describe.each([
  ['llama.cpp', startLlama],
  ['Ollama', startOllama],
])('%s', (_, start) => {
  let server = null;
  beforeAll(async () => {
    server = await start();
  });
  afterAll(() => server?.stop());

  async function open(format, { tools = [], maxTokens = 36 } = {}) {
    const endpoint = { baseUrl: server.baseUrl, apiKey: server.apiKey, format };
    const model = await connectModel(endpoint, MODEL_NAME, { temperature: 0, maxTokens });
    const opened = openSession(undefined, cwd, {
      model: async () => model,
      tools: async () => tools,
      permissions: new Permissions(workspace, { mode: 'default', coreTools: [] }),
      prompt: { replace: 'You are a helpful assistant.' },
      maxRounds: { perTurn: 2 },
    });
    return { ...opened, endpoint, model };
  }

  test.each(WIRE_FORMATS)('%s: answers, counts its tokens, and states its models and window', async (format) => {
    const { send, ofType, endpoint, model } = await open(format);
    const end = await send('What is the capital of France?');

    expect([end.failure, end.outcome, end.rounds]).toEqual([undefined, 'done', 1]);
    expect(ofType('assistant')[0].text).toContain('Paris');
    expect(end.usage.estimated).toBeFalsy();
    expect(end.usage.inputTokens).toBeGreaterThan(40);
    expect(end.usage.outputTokens).toBeGreaterThan(0);
    expect(await model.contextWindow(signal)).toBe(WINDOW);
    expect((await listModels(endpoint, signal)).join()).toContain(MODEL_NAME);
  });

  test.each(WIRE_FORMATS)('%s: calls a tool, and reads its result', async (format) => {
    const { send, ofType } = await open(format, { tools: [portTool] });
    await send('Get the port of the service "billing".');

    expect(ofType('tool_result')[0]).toMatchObject({ tool: 'get_port', status: 'ok', subject: 'billing' });
    // What so small a model says next is chance, but the server's count shows that it was given the result.
    const [first, second] = ofType('assistant').map(({ usage }) => usage);
    expect(second.estimated).toBeFalsy();
    expect(second.inputTokens).toBeGreaterThan(first.inputTokens + first.outputTokens + RESULT.length);
  });

  test.each(WIRE_FORMATS)('%s: tells a reply that was cut off from a whole one', async (format) => {
    const { send, ofType } = await open(format, { maxTokens: 3 });
    await send('Count from one to twenty.');
    expect(ofType('assistant')[0]).toMatchObject({ cutOff: 'length' });
  });

  describe.each([
    ['a little', 75],
    ['far', 400],
  ])('a prompt that is %s too long', (_, lines) => {
    test.each(WIRE_FORMATS)('%s: is never taken as read', async (format) => {
      const { send } = await open(format, { maxTokens: 1 });
      const { failure } = await send(`Sum this up.\n${'if (ready) start(engine);\n'.repeat(lines)}`);

      expect(failure).toMatchObject({ kind: 'context_full', message: expect.stringContaining(String(WINDOW)) });
    });
  });
});
