import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, modelServer, refuse, say, stall, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const agent = (subagent_type, prompt = 'The job.') => call('agent', { description: 'Job', prompt, subagent_type });
const toolNames = (request) => request.tools.map((tool) => tool.function.name);
const reviewer = {
  name: 'reviewer',
  description: 'Reviews',
  systemPrompt: 'You review.',
  tools: ['Read'],
  model: 'small',
};

test('a subagent has its own prompt, tools, model and history, and only its report reaches the parent', async () => {
  const cwd = scratchFolder({ a: 'inner text' });
  const server = await modelServer(
    agent('reviewer'),
    call('read_file', { file_path: 'a' }),
    say('Report.'),
    say('Done.'),
    say('Again.'),
  );
  const { send, events, home, id } = openSession(server, cwd, { subagents: [reviewer] });
  const end = await send('Parent prompt.');

  const inner = server.requests[1];
  expect(inner.messages.map(({ content }) => content)).toEqual([expect.stringMatching(/^You review\./), 'The job.']);
  expect([inner.model, toolNames(inner)]).toEqual(['small', ['read_file']]);
  expect(events.find(({ tool, type }) => type === 'tool_result' && tool === 'read_file').parentCallId).toBe('call_1');
  expect(end).toMatchObject({ rounds: 2, usage: { inputTokens: 400 } });

  await openSession(server, cwd, { home, id }).send('Resume.');
  expect(server.toolResults()).toEqual(['Report.']);
  expect(JSON.stringify(server.requests.at(-1))).not.toContain('inner text');
});

test('a subagent cannot write in plan mode, start another, or use a tool that it was not given', async () => {
  const cwd = scratchFolder();
  const write = call('write_file', { file_path: 'a', content: 'x' });
  const server = await modelServer(agent(), together(write, agent()), say('Report.'), say('Done.'));
  const { send, session } = openSession(server, cwd, { mode: 'plan' });
  await send('Go.');
  expect(server.requests[2].messages.slice(-2).map(({ content }) => content)).toEqual([
    expect.stringContaining('Plan mode'),
    expect.stringContaining('no tool named "agent"'),
  ]);

  session.change({ mode: 'yolo' });
  server.script(agent('explore'), write, say('Report.'), say('Done.'));
  await send('Go.');
  expect(existsSync(join(cwd, 'a'))).toBe(false);
});

test("a subagent's edit needs the same approval", async () => {
  const cwd = scratchFolder();
  const server = await modelServer(
    agent(),
    call('write_file', { file_path: 'a', content: 'x' }),
    say('Report.'),
    say('Done.'),
  );
  const { send, asked } = openSession(server, cwd);
  const turn = send('Go.');
  await expect.poll(() => asked.length).toBe(1);
  expect(existsSync(join(cwd, 'a'))).toBe(false);
  asked[0][0].answer({ allow: true });
  await turn;
  expect(existsSync(join(cwd, 'a'))).toBe(true);
});

test('read-only subagents run at the same time', async () => {
  let arrived = 0;
  const meet = async (_, body) => {
    arrived++;
    await expect.poll(() => arrived).toBe(2);
    return say(`Report on ${body.messages[1].content}`);
  };
  const server = await modelServer(together(agent('explore', 'A'), agent('explore', 'B')), meet, meet, say('Done.'));
  await openSession(server, scratchFolder()).send('Go.');
  expect(server.toolResults()).toEqual(['Report on A', 'Report on B']);
});

test.each([
  [{ maxRounds: 1 }, call('read_file', { file_path: 'a' }), 'limit of 1 rounds'],
  [{ maxMinutes: 0.01 }, stall('So far'), 'ran out of time'],
])('the limit %o ends the subagent and not the turn', async (limit, step, told) => {
  const server = await modelServer(agent('reviewer'), step, say('Done.'));
  const end = await openSession(server, scratchFolder({ a: 'x' }), { subagents: [{ ...reviewer, ...limit }] }).send(
    'Go.',
  );
  expect(end.outcome).toBe('done');
  expect(server.toolResults()[0]).toContain(told);
});

test('Stop ends a subagent with its parent', async () => {
  const server = await modelServer(agent(), stall('So far'));
  const { send, session, ofType } = openSession(server, scratchFolder());
  const turn = send('Go.');
  await expect.poll(() => ofType('text_delta').length).toBe(1);
  session.stop();
  expect((await turn).outcome).toBe('interrupted');
  expect(ofType('tool_result')).toMatchObject([{ tool: 'agent', status: 'cancelled' }]);
});

test("a subagent's failure keeps what it had said, and a cut report says so", async () => {
  const server = await modelServer(
    agent(),
    together(say('It is in a.'), call('read_file', { file_path: 'a' })),
    call('list_directory', { path: '.' }),
    refuse(400, { message: 'No more.' }),
    agent(),
    say(Array.from({ length: 5000 }, (_, n) => n + 1000).join(' ')),
    say('Done.'),
  );
  await openSession(server, scratchFolder({ a: 'x' })).send('Go.');
  expect(server.toolResults()).toEqual([
    expect.stringMatching(/No more.*It is in a/),
    expect.stringMatching(/was cut\.]$/),
  ]);
});
