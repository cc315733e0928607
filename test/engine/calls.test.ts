import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, chunk, DONE, modelServer, say, stream, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';
import { runTask } from '../support/task.js';

test.each([
  ['an unknown tool', call('open file!', {}), /no tool named "open file!".*read_file/],
  ['a missing argument', call('read_file', {}), /file_path/],
  ['arguments that break off', call('write_file', '{"file_path":"n","content":"one\\ntw'), /not a whole JSON object/],
  ['arguments that are a list', call('read_file', '["a"]'), /not a whole JSON object/],
])('%s is explained to the model, and the history stays valid', async (_, step, explanation) => {
  const cwd = scratchFolder({ a: 'x' });
  const { results, result } = await runTask(cwd, [step]);
  expect(results[0]).toMatch(explanation);
  expect(result.subtype).toBe('success');
  expect(existsSync(join(cwd, 'n'))).toBe(false);
});

test('values with one plain reading are coerced', async () => {
  const todos = JSON.stringify([{ content: 'Read', status: 'completed' }]);
  const { results } = await runTask(scratchFolder({ a: 'one\ntwo\nthree\n' }), [
    call('read_file', { file_path: 'a', offset: '1', limit: null }),
    call('todo_write', { todos }),
  ]);
  expect(results[0]).toContain('two\nthree');
  expect(results[0]).not.toContain('one');
  expect(results[1]).toContain('1 of 1 done');
});

test('a server that numbers its calls afresh in each reply gets a history with unique ids', async () => {
  const read = (file_path) => {
    const called = { name: 'read_file', arguments: JSON.stringify({ file_path }) };
    return stream(chunk({ tool_calls: [{ index: 0, id: 'call_0', function: called }] }, 'tool_calls') + DONE);
  };
  const { results } = await runTask(scratchFolder({ a: 'first', b: 'second' }), [read('a'), read('b')]);
  expect(results).toEqual(['first', 'second']);
});

test('a read after an edit in the same round sees the edit', async () => {
  const round = together(
    call('edit', { file_path: 'a', old_string: 'old', new_string: 'new' }),
    call('read_file', { file_path: 'a' }),
  );
  expect((await runTask(scratchFolder({ a: 'old' }), [round])).results[1]).toBe('new');
});

test('every folder of a workspace can be read and searched, and with none the tools say why not', async () => {
  const folders = [scratchFolder({ a: 'needle 1' }), scratchFolder({ b: 'needle 2' })];
  const server = await modelServer(
    call('grep_search', { pattern: 'needle' }),
    call('read_file', { file_path: join(folders[1], 'b') }),
    say('Done.'),
  );
  await openSession(server, folders).send('Go.');
  expect(server.toolResults()).toEqual([expect.stringMatching(/needle 1.*needle 2/s), 'needle 2']);

  server.script(call('list_directory', { path: '.' }), say('Done.'));
  expect((await openSession(server, []).send('Go.')).outcome).toBe('done');
  expect(server.toolResults()[0]).toContain('No folder is open');
});
