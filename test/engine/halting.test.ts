import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFileTool } from '../../src/tools/read-file.js';
import { call, modelServer, refuse, say, stall, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const shell = (command) => call('run_shell_command', { command });
const WAITS = together(
  shell('touch started; until [ -e go ]; do sleep 0.02; done; touch finished'),
  shell('touch next'),
);
const SOON = { timeout: 20_000 };

test('interrupt lets the running tool finish and starts no other', async () => {
  const cwd = scratchFolder();
  const server = await modelServer(WAITS, say('Hello.'));
  const { session, send, ofType } = openSession(server, cwd, { mode: 'yolo' });
  const turn = send('Go.');
  await expect.poll(() => existsSync(join(cwd, 'started')), SOON).toBe(true);
  session.interrupt();
  writeFileSync(join(cwd, 'go'), '');
  expect((await turn).outcome).toBe('interrupted');
  expect(['finished', 'next'].map((name) => existsSync(join(cwd, name)))).toEqual([true, false]);
  expect(ofType('tool_result').map(({ status }) => status)).toEqual(['ok', 'cancelled']);
  expect((await send('Again.')).outcome).toBe('done');
});

test('stop ends the running tool too', async () => {
  const cwd = scratchFolder();
  const server = await modelServer(WAITS, say('Hello.'));
  const { session, send, ofType } = openSession(server, cwd, { mode: 'yolo' });
  const turn = send('Go.');
  await expect.poll(() => existsSync(join(cwd, 'started')), SOON).toBe(true);
  session.stop();
  expect((await turn).outcome).toBe('interrupted');
  expect(ofType('tool_result').map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
  expect((await send('Again.')).outcome).toBe('done');
});

test.each([
  ['keeps the text so far', 'Half an ans', 'Half an ans'],
  ['leaves no empty message', '', '(No reply was given.)'],
])('a stop during the reply %s', async (_, streamed, inHistory) => {
  const server = await modelServer(stall(streamed), say('Hello.'));
  const { session, send, ofType } = openSession(server, scratchFolder());
  const turn = send('Go.');
  await expect.poll(() => server.requests.length + ofType('text_delta').length, SOON).toBe(streamed ? 2 : 1);
  session.stop();
  expect((await turn).outcome).toBe('interrupted');
  await send('Again.');
  expect(server.requests[1].messages.slice(1).map(({ content }) => content)).toEqual(['Go.', inHistory, 'Again.']);
});

test('a stop does not wait for a slow preparation', async () => {
  let preparing = false;
  const prepare = () => {
    preparing = true;
    return new Promise(() => undefined);
  };
  const slow = { ...readFileTool, name: 'slow', prepare };
  const server = await modelServer(call('slow', { file_path: 'a' }));
  const { session, send, ofType } = openSession(server, scratchFolder(), { moreTools: () => [slow] });
  const turn = send('Go.');
  await expect.poll(() => preparing, SOON).toBe(true);
  session.stop();
  expect((await turn).outcome).toBe('interrupted');
  expect(ofType('tool_result')).toMatchObject([{ status: 'cancelled' }]);
});

test('a stop ends the wait before a retry', async () => {
  const server = await modelServer(refuse(429, { message: 'Slow down' }, { 'retry-after': '100' }));
  const { session, send, ofType } = openSession(server, scratchFolder());
  const turn = send('Go.');
  await expect.poll(() => ofType('retry').length, SOON).toBe(1);
  session.stop();
  expect((await turn).outcome).toBe('interrupted');
  expect(server.requests).toHaveLength(1);
});

test('a failed turn can be taken up again without a second prompt', async () => {
  const server = await modelServer(refuse(400, { message: 'Not now' }), say('Hello.'));
  const { session, send } = openSession(server, scratchFolder());
  expect(await send('Go.')).toMatchObject({
    outcome: 'failed',
    failure: { message: expect.stringContaining('Not now') },
  });
  expect((await session.retry()).outcome).toBe('done');
  expect(server.requests[1]).toEqual(server.requests[0]);
});
