// A tool that no other file knows of is judged by its effects alone.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { prepareWrite } from '../../src/tools/editing/prepare-write.js';
import { defineTool } from '../../src/tools/tool.js';
import { resolvePath } from '../../src/workspace/paths.js';
import { call, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const schema = z.object({ file_path: z.string() });

const firstLine = defineTool({
  name: 'first_line',
  description: 'Shows the first line of a file.',
  kind: 'read',
  schema,
  async prepare({ file_path }, { workspace }) {
    const path = await resolvePath(workspace, file_path);
    const run = async () => ({ text: (await workspace.files.read(path)).split('\n')[0] });
    return { subject: file_path, effects: [{ kind: 'read', path }], run };
  },
});

const shout = defineTool({
  name: 'shout',
  description: 'Puts a file in capitals.',
  kind: 'edit',
  schema,
  async prepare({ file_path }, context) {
    const path = await resolvePath(context.workspace, file_path);
    const before = await context.draftOf(path);
    return prepareWrite({ kind: 'write', path, before, after: before.toUpperCase() }, context);
  },
});

const deploy = defineTool({
  name: 'deploy',
  description: 'Does something that no effect describes.',
  kind: 'act',
  schema,
  prepare: async (input) => ({
    subject: input.file_path,
    effects: [{ kind: 'external', tool: 'deploy', input, trusted: false, readOnly: false }],
    run: async () => ({ text: 'Deployed.' }),
  }),
});

/** Every question is answered with no. */
async function use(tool, file, { mode, ...rules }) {
  const root = scratchFolder({ 'a.txt': 'one\ntwo\n', '.env': 'API_KEY=sk-live-abcdef\n' });
  const server = await modelServer(call(tool, { file_path: file }), say('Done.'));
  let asked = false;
  const { send, ofType } = openSession(server, root, {
    moreTools: () => [firstLine, shout, deploy],
    mode,
    rules,
    approver(requests) {
      asked = true;
      return requests.map(async () => ({ allow: false }));
    },
  });
  await send('Go.');
  const [{ status, text }] = ofType('tool_result');
  const offered = server.requests[0].tools.some((spec) => spec.function.name === tool);
  return { outcome: asked ? 'asks' : status, text, offered, left: readFileSync(join(root, file), 'utf8') };
}

test.each([
  ['first_line', 'a.txt', ['ok', 'ok', 'ok', 'ok']],
  ['first_line', '.env', ['asks', 'asks', 'asks', 'ok']],
  ['shout', 'a.txt', ['denied', 'asks', 'ok', 'ok']],
  ['deploy', 'a.txt', ['denied', 'asks', 'asks', 'ok']],
])('%s on %s, from plan to yolo: %j', async (tool, file, expected) => {
  const outcomes = [];
  for (const mode of ['plan', 'default', 'auto-edit', 'yolo']) outcomes.push((await use(tool, file, { mode })).outcome);
  expect(outcomes).toEqual(expected);
});

test.each([
  ['first_line', '.env', { mode: 'yolo' }, { text: 'API_KEY=[secret hidden]' }],
  ['first_line', 'a.txt', { coreTools: ['first_line'] }, { text: 'one', offered: true }],
  ['first_line', 'a.txt', { coreTools: ['read_file'] }, { outcome: 'denied', offered: false }],
  ['first_line', 'a.txt', { exclude: ['first_line'] }, { outcome: 'denied', offered: false }],
  ['first_line', 'a.txt', { exclude: ['first_line(*.txt)'] }, { outcome: 'denied' }],
  ['first_line', 'a.txt', { exclude: ['Read(a.txt)'] }, { outcome: 'denied' }],
  ['first_line', 'a.txt', { exclude: ['Read'] }, { outcome: 'denied' }],
  ['shout', 'a.txt', { mode: 'yolo', exclude: ['Edit'] }, { outcome: 'denied', left: 'one\ntwo\n' }],
  ['shout', 'a.txt', { allow: ['shout(*.txt)'] }, { outcome: 'ok', left: 'ONE\nTWO\n' }],
  ['shout', 'a.txt', { allow: ['shout(*.md)'] }, { outcome: 'asks', left: 'one\ntwo\n' }],
  ['deploy', 'a.txt', { allow: ['deploy'] }, { text: 'Deployed.' }],
])('%s on %s with %j', async (tool, file, options, expected) => {
  expect(await use(tool, file, { mode: 'default', ...options })).toMatchObject(expected);
});
