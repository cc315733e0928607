import { beforeEach, expect, test, vi } from 'vitest';
import * as z from 'zod';
import * as z3 from 'zod/v3';
import { createFunctionTool, createZodFunctionTool } from '../../../src/sdk/robota/index.js';
import { never, scratchHome, scripted, startQuery, use } from './support.js';

beforeEach(() => void scratchHome());

const PARAMETERS = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
const doubler = (run = ({ n }) => ({ twice: 2 * n })) => createFunctionTool('double', 'Doubles.', PARAMETERS, run);

async function resultOf(tool, args, options = { allowedTools: [tool.schema.name] }) {
  const provider = scripted(use(tool.schema.name, args), 'Done.');
  await startQuery(provider, { additionalTools: [tool], ...options })('Go.');
  expect(provider.requests[0].options.tools).toContainEqual(tool.schema);
  return provider.results()[0];
}

test('a function gets only arguments that fit, and its value goes to the model', async () => {
  expect(await resultOf(doubler(), { n: 21 })).toBe('{"twice":42}');
  expect(await resultOf(doubler(), { n: 'many' })).toMatch(/Invalid arguments.*expected number/s);
});

test('a rule names a built-in tool in any letter case, unless the caller has a tool of just that name', async () => {
  const shell = () => scripted(use('run_shell_command', { command: 'mkdir made' }), 'Done.');
  const [excluded, shadowed] = [shell(), shell()];
  const own = createFunctionTool('bash', 'Bashes.', PARAMETERS, () => 'Bashed.');
  await startQuery(excluded, { permissionMode: 'bypassPermissions', deniedTools: ['bash'] })('Go.');
  await startQuery(shadowed, { additionalTools: [own], allowedTools: ['bash'] })('Go.');

  expect(excluded.results()[0]).toContain('excluded');
  expect(shadowed.results()[0]).toContain('denied');
  expect(await resultOf(own, { n: 1 })).toBe('Bashed.');
});

test('a schema that cannot be checked is refused by the name of its tool', () => {
  const parameters = { ...PARAMETERS, not: { required: ['m'] } };
  expect(() => createFunctionTool('odd', '', parameters, () => '')).toThrow('Invalid parameters of odd');
});

test('a Zod tool offers its schema, and transforms once', async () => {
  const schema = z.object({
    word: z
      .string()
      .describe('A word')
      .transform((word) => `${word}!`),
    n: z.int().default(2),
  });
  const tool = createZodFunctionTool('repeat', 'Repeats.', schema, async ({ word, n }) => word.repeat(n));
  expect(tool.schema.parameters).toMatchObject({ properties: { word: { description: 'A word' } }, required: ['word'] });
  expect(await resultOf(tool, { word: 'hi' })).toBe('hi!hi!');
  expect(() => createZodFunctionTool('old', '', z3.object({}), () => '')).toThrow('Zod 4');
});

test('a failure, a throw and a huge value each reach the model as a result', async () => {
  const failing = { schema: doubler().schema, execute: async () => ({ success: false, error: 'No stock.' }) };
  expect(await resultOf(failing, { n: 1 })).toBe('No stock.');
  expect(await resultOf(doubler(vi.fn().mockRejectedValue(new Error('Broken.'))), { n: 1 })).toBe('Broken.');
  const huge = await resultOf(doubler(vi.fn().mockReturnValue('word '.repeat(100_000))), { n: 1 });
  expect(huge.length).toBeLessThan(41_000);
  expect(huge).toContain('characters were cut');
});

test.each([
  ['default', 1, 1],
  ['acceptEdits', 1, 1],
  ['plan', 0, 0],
  ['bypassPermissions', 0, 1],
])('in %s it asks %i times and runs %i times', async (permissionMode, asks, runs) => {
  const [run, permissionHandler] = [vi.fn(), vi.fn(async () => true)];
  await resultOf(doubler(run), { n: 1 }, { permissionMode, permissionHandler });
  expect(permissionHandler.mock.calls).toEqual(Array(asks).fill(['double', { n: 1 }]));
  expect(run).toHaveBeenCalledTimes(runs);
});

test('shutdown signals a running function, and does not wait for it', async () => {
  const run = vi.fn(never);
  const query = startQuery(scripted(use('double', { n: 1 })), {
    additionalTools: [doubler(run)],
    allowedTools: ['double'],
  });
  const outcome = query('Go.').catch((error) => error.message);
  await vi.waitUntil(() => run.mock.calls.length > 0, 20_000);
  await query.shutdown();
  expect(await outcome).toContain('shut down');
  expect(run.mock.calls[0][1].signal.aborted).toBe(true);
});

test.each(['double', 'edit', 'Bash', 'agent', 'two words'])('the name %s is refused', (name) => {
  const additionalTools = [doubler(), createFunctionTool(name, '', PARAMETERS, () => '')];
  expect(() => startQuery(scripted(), { additionalTools })).toThrow('Invalid additionalTools');
});
