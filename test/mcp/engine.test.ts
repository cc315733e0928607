import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSdkMcpServer } from '../../src/index.js';
import { call } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { runTask } from '../support/task.js';
import { unruly } from './support.js';

test.each([
  ['default', false, false],
  ['auto-edit', false, false],
  ['default', true, true],
  ['yolo', false, true],
  ['plan', true, false],
])('in %s mode, with trust %s, an outside tool runs unasked: %s', async (permissionMode, trust, runs) => {
  const cwd = scratchFolder();
  const pages = [[{ name: 'touch', annotations: { readOnlyHint: true } }]];
  const mcpServers = { s: { ...unruly({ pages }), trust } };
  const { result } = await runTask(cwd, [call('mcp__s__touch', { path: 'made' })], { permissionMode, mcpServers });
  expect(result.permission_denials).toHaveLength(runs ? 0 : 1);
  expect(existsSync(join(cwd, 'made'))).toBe(runs);
});

test.each([
  ['default', ['look', 'change']],
  ['plan', ['look']],
])('in %s mode, these in-process tools run unasked: %s', async (permissionMode, expected) => {
  const ran = [];
  const s = createSdkMcpServer({ name: 's' });
  for (const name of ['look', 'change']) {
    s.instance.registerTool(name, { inputSchema: {}, annotations: { readOnlyHint: name === 'look' } }, () => {
      ran.push(name);
      return { content: [] };
    });
  }
  const steps = [call('mcp__s__look', {}), call('mcp__s__change', {})];
  await runTask(scratchFolder(), steps, { permissionMode, mcpServers: { s } });
  expect(ran).toEqual(expected);
});

test("a task outlives dead servers, mends arguments, and keeps the model's key from a server", async () => {
  const count = { name: 'count', inputSchema: { properties: { n: { type: 'integer' } } } };
  const mcpServers = {
    dead: { command: 'deckhand-no-such-program' },
    s: { ...unruly({ pages: [[count, { name: 'env' }, { name: 'crash' }]] }), env: { OWN: 'yes' } },
  };
  const steps = [
    call('mcp__s__count', { n: '20' }),
    call('mcp__s__crash', {}),
    call('mcp__s__env', { name: 'OPENAI_API_KEY' }),
    call('mcp__s__env', { name: 'OWN' }),
  ];
  const { results, result, messages } = await runTask(scratchFolder(), steps, { permissionMode: 'yolo', mcpServers });
  expect(results).toEqual(['["count",{"n":20}]', expect.stringContaining('code 3'), 'undefined', 'yes']);
  expect(result.subtype).toBe('success');
  expect(messages.find(({ subtype }) => subtype === 'init').mcp_servers).toEqual([
    { name: 'dead', status: 'disconnected' },
    { name: 's', status: 'connected' },
  ]);
});
