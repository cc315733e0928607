import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseArguments } from '../../src/engine/calls/parse.js';
import { createZodFunctionTool } from '../../src/sdk/robota/index.js';
import { scripted, startQuery, use } from '../sdk/robota/support.js';
import { anthropicServer } from '../support/anthropic-server.js';
import { call, modelServer, say, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';
import { collect, runTask, startQuery as startTask } from '../support/task.js';

const FILES = { 'build/a': 'Root\n', 'web/build/a': 'Web\n' };

test.each(['cwd', 'workdir', 'workingDirectory', 'Directory'])(
  'a command runs in the folder that %s names',
  async (name) => {
    const cwd = scratchFolder(FILES);
    await runTask(cwd, [call('run_shell_command', { command: 'rm -r build', description: 'Clean', [name]: 'web' })]);
    expect(['build', 'web/build'].map((folder) => existsSync(join(cwd, folder)))).toEqual([true, false]);
  },
);

test.each(
  [
    ['{"command":"rm -r build","in":"web"}', /not take "in". It takes: command, /],
    ['{"command":"rm -r build","path":"web"}', /not take "path"/],
    ['{"command":"rm -r build","__proto__":{"directory":"web"}}', /not take "__proto__"/],
    ['{"command":"rm -r build","cwd":"web","directory":"."}', /"cwd" and "directory" differ/],
    ['{"command":"rm -r build","directory":"web","dir\\u0065ctory":"."}', /"directory" is given twice/],
    ['{"command":"rm -r build","timeout":1e999}', /"1e999" is too large/],
    ['{"command":"rm -r build\\\n"}', /not a whole JSON object/],
    [`{"command":"rm -r build","a":${'['.repeat(20_000)}${']'.repeat(20_000)}}`, /nested more than 100 deep/],
  ].map(([args, cause]) => [cause, args]),
)('a command is not run: %s', async (cause, args) => {
  const cwd = scratchFolder(FILES);
  expect((await runTask(cwd, [call('run_shell_command', args)])).results[0]).toMatch(cause);
  expect(['build', 'web/build'].map((folder) => existsSync(join(cwd, folder)))).toEqual([true, true]);
});

test.each([
  ['Glob', { pattern: 'a', dir: 'web' }, /^web.build.a$/],
  ['Read', { filePath: 'build/a' }, 'Root'],
  ['read_file', { path: 'build/a', file_path: 'build/a', encoding: null }, 'Root'],
  ['read_file', '{"file_path":"build/a","file_path":"build/a"}', 'Root'],
  ['read_file', JSON.stringify('{"file_path":"build/a"}'), 'Root'],
  ['read_file', { file_path: 'build/a', pages: '2' }, 'not take "pages"'],
  ['grep_search', { pattern: 'WEB', '-i': true, '-n': true, output_mode: 'content', head_limit: 5 }, '1:Web'],
  ['grep_search', { pattern: 'web', case_sensitive: true }, 'No matches'],
  ['grep_search', { pattern: 'web', output_mode: 'count', type: 'js' }, 'not take "output_mode", "type"'],
  ['list_directory', { path: 'web', ignore: [] }, 'build/'],
  ['list_directory', { path: 'web', ignore: ['build'] }, 'not take "ignore"'],
  ['edit', { path: 'build/a', old_str: 'Root', newString: 'New', replace_all: 'False' }, 'Changed'],
  ['edit', { file_path: 'build/a', old_string: 'o', new_string: '', expected_replacements: 2 }, 'not take "expected'],
  ['run_shell_command', { command: 'sleep 30', run_in_background: true }, 'Running in the background'],
  ['todo_write', { todos: [{ id: '1', content: 'a', status: 'pending', activeForm: 'A' }] }, '0 of 1 done'],
  ['todo_write', { todos: [{ content: 'a', status: 'pending', steps: ['b'] }] }, 'not take "todos.0.steps"'],
  ['agent', { prompt: 'Go.', run_in_background: true, working_dir: 'web' }, 'not take "working_dir".'],
  ['web_fetch', { url: 'a', prompt: 'Sum up' }, 'url must be'],
  ['web_fetch', { url: 'a', method: 'POST' }, 'not take "method"'],
  ['write_file', { file_path: 'a.txt', content: { a: 1 } }, /content: .*expected string/],
])('%s %j gives %s', async (name, args, expected) => {
  expect((await runTask(scratchFolder(FILES), [call(name, args)])).results[0]).toMatch(expected);
});

test.each([
  ['raw control characters', '"a\tb\nc"', 'a\tb\nc'],
  [
    'an object',
    '{"a":[1790000000000000123],"b c":null}',
    '{\n  "a": [\n    1790000000000000123\n  ],\n  "b c": null\n}\n',
  ],
  ['an object that parsing would change', '{"b": 1.0, "2": 0}', '{"b": 1.0, "2": 0}\n'],
])('content with %s is written, and the history stays valid JSON', async (_, content, written) => {
  const cwd = scratchFolder();
  const server = await anthropicServer(
    call('write_file', `{"file_path":"app.json","content":${content}}`),
    say('Done.'),
  );
  const messages = await collect(startTask(server, cwd, { permissionMode: 'yolo', authType: 'anthropic' }));
  expect(readFileSync(join(cwd, 'app.json'), 'utf8')).toBe(written);
  expect(messages.at(-1).subtype).toBe('success');
  expect(server.requests[1].messages[1].content[0].input.file_path).toBe('app.json');
});

test('a call written as text is not run with one of two values, and keeps its digits', async () => {
  const cwd = scratchFolder(FILES);
  const written = (name, args) => say(`<tool_call>{"name":"${name}","arguments":${args}}</tool_call>`);
  await runTask(cwd, [
    written('run_shell_command', '{"command":"rm -r build","directory":"web","directory":"."}'),
    written('write_file', '{"file_path":"a.json","content":[1790000000000000123]}'),
  ]);
  expect(existsSync(join(cwd, 'build'))).toBe(true);
  expect(readFileSync(join(cwd, 'a.json'), 'utf8')).toBe('[\n  1790000000000000123\n]\n');
});

test('whole arguments are read as JSON reads them, and cut ones never', () => {
  const args = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })).map((value) => JSON.stringify(value));
  fc.assert(
    fc.property(args, fc.nat(), (json, cut) => {
      expect(JSON.stringify(parseArguments(json).values)).toBe(json);
      expect(parseArguments(json.slice(0, 1 + (cut % (json.length - 1))))).toBeUndefined();
    }),
    { seed: 1 },
  );
});

test("a caller's function is not run without an argument that it lacks, and its bigint is exact", async () => {
  const schema = z.object({ filter: z.object({ ids: z.array(z.number()).nullable() }) });
  const remove = createZodFunctionTool('remove', 'Removes', schema, ({ filter }) => [filter, 2n ** 63n]);
  const provider = scripted(
    use('remove', { filter: { ids: null, older_than: 3 } }),
    use('remove', { filter: { ids: '[1]' } }),
    'Done.',
  );
  await startQuery(provider, { additionalTools: [remove], allowedTools: ['remove'] })('Go.');
  expect(provider.results()).toEqual([
    expect.stringContaining('"filter.older_than"'),
    '[{"ids":[1]},9223372036854775808]',
  ]);
});

test('reads run a few at a time, in order, and calls past the limit of a reply are refused', async () => {
  let [running, most] = [0, 0];
  const look = {
    name: 'look',
    description: '',
    kind: 'read',
    schema: z.object({ n: z.number() }),
    prepare: async ({ n }) => ({
      subject: '',
      effects: [],
      async run() {
        most = Math.max(most, ++running);
        await new Promise((resolve) => setTimeout(resolve, 2));
        running--;
        return { text: String(n) };
      },
    }),
  };
  const numbers = [...Array(502).keys()];
  const server = await modelServer(together(...numbers.map((n) => call('look', { n }))), say('Done.'));
  await openSession(server, scratchFolder(), { moreTools: () => [look] }).send('Go.');
  expect(server.toolResults()).toEqual(
    numbers.map((n) => (n < 500 ? String(n) : expect.stringContaining('at most 500'))),
  );
  expect(most).toBe(6);
});
