import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { askUserQuestionTool } from '../../src/tools/ask-user-question.js';
import { call, modelServer, say, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const edit = (file_path, old_string, new_string) => call('edit', { file_path, old_string, new_string });
const LINES = 'one\ntwo\nthree\nfour\n';

async function asking(files, step, options) {
  const cwd = scratchFolder(files);
  const server = await modelServer(step, say('Done.'));
  const host = openSession(server, cwd, options);
  const turn = host.send('Go.');
  await expect.poll(() => host.asked.length, { timeout: 20_000 }).toBe(1);
  return { ...host, cwd, server, turn, requests: host.asked[0], read: (name) => readFileSync(join(cwd, name), 'utf8') };
}

test('the edits of a round are one list, each prepared on the text that the one before would leave', async () => {
  const { requests, turn, read } = await asking(
    { a: LINES },
    together(edit('a', 'one', 'uno'), edit('a', 'uno\ntwo', 'dos')),
  );
  expect(requests.map(({ effects }) => effects[0].after)).toEqual(['uno\ntwo\nthree\nfour\n', 'dos\nthree\nfour\n']);
  expect(read('a')).toBe(LINES);
  for (const { answer } of requests) answer({ allow: true });
  await turn;
  expect(read('a')).toBe('dos\nthree\nfour\n');
});

test('an accepted edit does not bring in the rejected one before it', async () => {
  const { requests, turn, read } = await asking({ a: LINES }, together(edit('a', 'one', '1'), edit('a', 'two', '2')));
  requests[0].answer({ allow: false });
  requests[1].answer({ allow: true });
  await turn;
  expect(read('a')).toBe('one\n2\nthree\nfour\n');
});

test.each([
  ['elsewhere is merged', 'one\ntwo\nthree\nmine\n', '1\ntwo\nthree\nmine\n', 'Changed a.'],
  ['on the same line wins', 'mine\ntwo\nthree\nfour\n', 'mine\ntwo\nthree\nfour\n', 'Not written'],
])("the user's change during the wait %s", async (_, typed, expected, told) => {
  const { requests, turn, read, cwd, server } = await asking({ a: LINES }, edit('a', 'one', '1'));
  writeFileSync(join(cwd, 'a'), typed);
  requests[0].answer({ allow: true });
  await turn;
  expect(read('a')).toBe(expected);
  expect(server.toolResults()[0]).toContain(told);
});

test('a new file does not replace one that appeared during the wait', async () => {
  const { requests, turn, read, cwd } = await asking({}, call('write_file', { file_path: 'a', content: 'model' }));
  writeFileSync(join(cwd, 'a'), 'mine');
  requests[0].answer({ allow: true });
  await turn;
  expect(read('a')).toBe('mine');
});

test('a link made during the wait does not lead the write elsewhere', async () => {
  const elsewhere = scratchFolder();
  const { requests, turn, cwd } = await asking({}, call('write_file', { file_path: 'docs/a', content: 'x' }));
  symlinkSync(elsewhere, join(cwd, 'docs'));
  requests[0].answer({ allow: true });
  await turn;
  expect(existsSync(join(elsewhere, 'a'))).toBe(false);
});

test('changed input is what runs', async () => {
  const { requests, turn, cwd } = await asking({}, call('run_shell_command', { command: 'touch model' }));
  requests[0].answer({ allow: true, input: { command: 'touch user' } });
  await turn;
  expect(['model', 'user'].map((name) => existsSync(join(cwd, name)))).toEqual([false, true]);
});

test('changed input is read as any call is, and the model hears of it', async () => {
  const step = together(
    call('run_shell_command', { command: 'touch a' }),
    call('run_shell_command', { command: 'touch b' }),
  );
  const { requests, turn, cwd, asked, server } = await asking({ 'web/keep': '' }, step);
  requests[0].answer({ allow: true, input: { command: 'touch a', cwd: 'web' } });
  await expect.poll(() => asked.length).toBe(2);
  asked[1][0].answer({ allow: true, input: { command: 'touch b', dry_run: true } });
  await turn;
  expect(['a', 'web/a', 'b'].map((name) => existsSync(join(cwd, name)))).toEqual([false, true, false]);
  expect(server.toolResults()).toEqual([
    expect.stringContaining('The user changed directory'),
    expect.stringMatching(/The user changed the arguments.*"dry_run"/),
  ]);
});

test('a call under another spelling is asked about by its real name', async () => {
  const { requests, turn } = await asking({}, call('Bash', { cmd: 'touch a' }));
  expect(requests[0]).toMatchObject({ tool: 'run_shell_command', input: { command: 'touch a' } });
  requests[0].answer({ allow: false });
  await turn;
});

test('when the mode is narrowed while a batch of edits lands, the rest ask', async () => {
  const cwd = scratchFolder({ a: 'x', b: 'x', c: 'x' });
  const server = await modelServer(together(...['a', 'b', 'c'].map((name) => edit(name, 'x', 'y'))), say('Done.'));
  const asked = [];
  const { session, send } = openSession(server, cwd, {
    mode: 'auto-edit',
    onEvent: ({ type }) => type === 'tool_result' && session.change({ mode: 'default' }),
    approver: (requests) => requests.map(async ({ subject }) => ({ allow: asked.push(subject) === 1 })),
  });
  await send('Go.');
  expect(asked).toEqual(['b', 'c']);
  expect(['a', 'b', 'c'].map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(['y', 'y', 'x']);
});

test.each([
  ['read', (cwd) => ({ kind: 'read', path: join(cwd, '.env') })],
  ['fetch', () => ({ kind: 'fetch', url: 'http://127.0.0.1/' })],
  ['command', (directory) => ({ kind: 'command', command: 'touch a', directory })],
  ['external', () => ({ kind: 'external', tool: 'probe', input: {}, trusted: false, readOnly: false })],
])('an effect of the kind %s asks if the mode is narrowed between its decision and its run', async (_, effect) => {
  const cwd = scratchFolder({ '.env': '' });
  const server = await modelServer(together(call('probe', {}), call('probe', { narrow: true })), say('Done.'));
  let ran = 0;
  const probe = (session) => ({
    name: 'probe',
    description: '',
    kind: 'read',
    schema: z.object({ narrow: z.boolean().optional() }),
    async prepare({ narrow }) {
      if (narrow) session.change({ mode: 'default' });
      return { subject: '', effects: [effect(cwd)], run: async () => ({ text: String(++ran) }) };
    },
  });
  const approver = (requests) => requests.map(async () => ({ allow: false }));
  await openSession(server, cwd, { mode: 'yolo', moreTools: (session) => [probe(session)], approver }).send('Go.');
  expect(server.toolResults()).toEqual(Array(2).fill(expect.stringContaining('denied')));
  expect(ran).toBe(0);
});

test('an answer that comes after Stop does nothing', async () => {
  const { requests, turn, read, session, ofType } = await asking({ a: 'x' }, edit('a', 'x', 'y'));
  session.stop();
  requests[0].answer({ allow: true });
  expect((await turn).outcome).toBe('interrupted');
  expect(read('a')).toBe('x');
  expect(ofType('tool_result')).toMatchObject([{ status: 'cancelled' }]);
});

test('a switch to plan mode blocks an edit that was already waiting', async () => {
  const { requests, turn, read, session } = await asking({ a: 'x' }, edit('a', 'x', 'y'));
  session.change({ mode: 'plan' });
  requests[0].answer({ allow: true });
  await turn;
  expect(read('a')).toBe('x');
});

test('an approver that throws has refused', async () => {
  const cwd = scratchFolder({ a: 'x' });
  const server = await modelServer(edit('a', 'x', 'y'), say('Done.'));
  const approver = () => {
    throw new Error('The window is gone.');
  };
  expect((await openSession(server, cwd, { approver }).send('Go.')).outcome).toBe('done');
  expect(readFileSync(join(cwd, 'a'), 'utf8')).toBe('x');
  expect(server.toolResults()[0]).toContain('The window is gone.');
});

test.each([
  [{ allow: true, mode: 'auto-edit' }, 'auto-edit'],
  [{ allow: true }, 'default'],
  [{ allow: false, reason: 'Too much.' }, 'plan'],
])('the answer %o to a plan leaves the mode %s', async (verdict, mode) => {
  const options = { mode: 'plan', approvesPlans: true };
  const { requests, turn, session, server } = await asking({}, call('exit_plan_mode', { plan: '1. Do it' }), options);
  expect(requests[0].effects).toEqual([{ kind: 'plan', plan: '1. Do it' }]);
  requests[0].answer(verdict);
  await turn;
  expect(session.mode).toBe(mode);
  expect(JSON.stringify(server.requests[1]).includes('Plan mode is off')).toBe(verdict.allow);
});

test('what is typed beside the approval of a plan reaches the model', async () => {
  const options = { mode: 'plan', approvesPlans: true };
  const { requests, turn, server } = await asking({}, call('exit_plan_mode', { plan: '1. Do it' }), options);
  requests[0].answer({ allow: true, note: 'But keep the test.' });
  await turn;
  expect(server.toolResults()[0]).toMatch(/approved.*But keep the test/s);
});

test('a question is asked even in yolo, and its answer reaches the model', async () => {
  const questions = [{ question: 'Which?', options: [{ label: 'A' }, { label: 'B' }] }];
  const options = { mode: 'yolo', moreTools: () => [askUserQuestionTool] };
  const { requests, turn, server } = await asking({}, call('ask_user_question', { questions }), options);
  requests[0].answer({ allow: true, answers: ['B'] });
  await turn;
  expect(server.toolResults()).toEqual(['Which?\nAnswer: B']);
});
