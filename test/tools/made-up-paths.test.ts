// The commonest failure in the evaluation: a model makes up the start of a path.
import { expect, test } from 'vitest';
import { call, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

test.each([
  ['read_file', 'made/up/src/app.js', 'src/app.js'],
  ['read_file', 'lib/app.js', 'app.js'],
  ['edit', '/made-up/workspace/src/app.js', 'src/app.js'],
  ['read_file', 'lib/other.js', undefined],
  ['edit', 'lib/src', undefined],
])('%s of %s is pointed to %s', async (tool, file_path, meant) => {
  const rest = tool === 'edit' && { old_string: 'a', new_string: 'b' };
  const server = await modelServer(call(tool, { file_path, ...rest }), say('Done.'));
  const cwd = scratchFolder({ 'app.js': 'a', 'src/app.js': 'a' });
  const { send, ofType } = openSession(server, cwd, { mode: 'yolo' });
  await send('Go.');

  const [{ status, text }] = ofType('tool_result');
  expect(status).toBe('error');
  expect(/Did you mean (.*)\?/.exec(text)?.[1]).toBe(meant);
});
