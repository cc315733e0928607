// These use the built package, as a program that installed it would.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { anthropicServer } from '../../support/anthropic-server.js';
import { call, KEY, modelServer, say } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';

const ROOT = join(import.meta.dirname, '../../..');
const run = promisify(execFile);

function project(files) {
  const folder = scratchFolder({ 'package.json': '{ "type": "module" }', ...files });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/deckhand'), 'junction');
  for (const name of ['zod', '@types']) {
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  }
  return folder;
}

const MANUAL_PROGRAMS = ['library', 'robota'].flatMap((page) => {
  const blocks = readFileSync(join(ROOT, `docs/${page}.md`), 'utf8').matchAll(/```ts\r?\n(.*?)```/gs);
  return [...blocks].map(([, code], index) => [`${page}-${index + 1}.ts`, code]);
});

const TYPED_PROGRAM = `
import { createFunctionTool, createQuery, createZodFunctionTool } from 'deckhand';
import type { IAIProvider, IChatOptions, TUniversalMessage } from 'deckhand';
import * as z from 'zod';

class Full implements IAIProvider {
  readonly name = 'full';
  readonly version = '1';
  supportsTools = () => true;
  async chat(messages: TUniversalMessage[], options?: IChatOptions): Promise<TUniversalMessage> {
    options?.onTextDelta?.('hi');
    return { id: '1', role: 'assistant', content: String(messages.length), timestamp: new Date(), state: 'complete' };
  }
}
const provider: IAIProvider = new Full();
const query = createQuery({
  provider,
  cwd: '.',
  maxTurns: 3,
  permissionMode: 'bypassPermissions',
  permissionHandler: async (name, args) => ['Shell', 'Bash'].includes(name) && String(args.command) === 'ls',
  additionalTools: [
    createFunctionTool('now', 'The time.', { type: 'object', properties: {} }, async () => Date.now()),
    // @ts-expect-error The arguments have the schema's type.
    createZodFunctionTool('trim', 'Trims.', z.object({ n: z.number() }), ({ n }) => n.trim()),
  ],
});
export const answer: string = await query('Go.');
await query.shutdown();
// @ts-expect-error This is a mode of query().
createQuery({ provider, permissionMode: 'yolo' });
`;

test("the manual's programs and the example type-check", { timeout: 120_000 }, async () => {
  const compilerOptions = { strict: true, module: 'nodenext', types: ['node'], checkJs: true, noEmit: true };
  const folder = project({
    'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, skipLibCheck: true } }),
    'typed.ts': TYPED_PROGRAM,
    'cli.mjs': readFileSync(join(ROOT, 'examples/cli/index.mjs')),
    ...Object.fromEntries(MANUAL_PROGRAMS),
  });
  const tsc = run(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', folder]);
  expect(await tsc.catch(({ stdout, message }) => ({ stdout: stdout || message }))).toMatchObject({ stdout: '' });
});

test.each(MANUAL_PROGRAMS)("the manual's program %s runs", async (_, code) => {
  const answers = [say('Hello.'), say('Hello.')];
  const [openai, anthropic] = [await modelServer(...answers), await anthropicServer(...answers)];
  const cwd = project({ 'program.js': transformSync(code, { loader: 'ts' }).code });
  const env = { ...process.env, ...anthropic.env, ...openai.env, DECKHAND_HOME: scratchFolder() };
  expect(await run(process.execPath, ['program.js'], { cwd, env })).toEqual({
    stdout: expect.stringContaining('Hello'),
    stderr: '',
  });
});

test.each([
  ['a command', { command: 'echo hello' }],
  ['a command left in the background', { command: 'node -e "setInterval(Date, 1000)"', is_background: true }],
])('a script that never calls shutdown ends by itself after %s', async (_, args) => {
  const server = await modelServer(call('run_shell_command', args), say('Done.'));
  const cwd = project({
    'script.js': `
      import { createQuery, OpenAIProvider } from 'deckhand';
      const provider = new OpenAIProvider({ baseURL: '${server.url}', apiKey: '${KEY}' });
      createQuery({ provider });
      console.log(await createQuery({ provider, model: 'scripted', permissionMode: 'bypassPermissions' })('Go.'));`,
  });
  const env = { ...process.env, DECKHAND_HOME: scratchFolder() };
  expect(await run(process.execPath, ['script.js'], { cwd, env, timeout: 25_000 })).toEqual({
    stdout: 'Done.\n',
    stderr: '',
  });
});
