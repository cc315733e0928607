import { readdirSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { scratchFolder } from '../../support/scratch.js';
import { answer, never, next, reply, scratchHome, scripted, spoken, startSession, use } from './support.js';

beforeEach(() => void scratchHome());

const stalls = (_, { onTextDelta }) => {
  onTextDelta('So far');
  return never();
};

function record(session, ...names) {
  const events = [];
  for (const name of names) session.on(name, (payload) => events.push([name, payload]));
  return events;
}

describe('events', () => {
  test('a turn reports its steps in order, and ends with its result', async () => {
    const provider = scripted(
      { ...use('read_file', { file_path: 'a.txt' }), usage: { inputTokens: 100, outputTokens: 10 } },
      { ...use('run_shell_command', { command: 'touch b' }), metadata: { promptTokens: 200, completionTokens: 20 } },
      { ...reply('Done.'), usage: { promptTokens: 300, completionTokens: 30 } },
    );
    const session = startSession(provider, { cwd: scratchFolder({ 'a.txt': 'a' }) });
    const events = record(session, 'user_message', 'thinking', 'text_delta', 'tool_start', 'tool_end', 'complete');
    const result = await answer(session, 'Go.');
    expect(events).toEqual([
      ['user_message', 'Go.'],
      ['thinking', true],
      ['tool_start', { toolName: 'Read', firstArg: 'a.txt', isRunning: true }],
      ['tool_end', { toolName: 'Read', firstArg: 'a.txt', isRunning: false, result: 'success' }],
      ['tool_start', { toolName: 'Bash', firstArg: 'touch b', isRunning: true }],
      ['tool_end', { toolName: 'Bash', firstArg: 'touch b', isRunning: false, result: 'denied' }],
      ['text_delta', 'Done.'],
      ['thinking', false],
      ['complete', result],
    ]);
    expect(result.usage).toMatchObject({ inputTokens: 600, outputTokens: 60, totalTokens: 660 });
    expect(result.toolSummaries[0]).toEqual({ name: 'Read', args: '{"filePath":"a.txt"}' });
    expect(result.history.map(({ role }) => role).join()).toBe('user,assistant,tool,assistant,tool,assistant');
  });

  test('a failure is an event, and harms nobody who ignores `completed`', async () => {
    const session = startSession(scripted(() => Promise.reject(new Error('boom')), 'fine'));
    const failed = next(session, 'error');
    await session.submit('1');
    expect((await failed).message).toContain('boom');
    expect(await answer(session, '2')).not.toHaveProperty('usage');
  });

  test('off ends the events', async () => {
    const session = startSession(scripted('one', 'two'));
    const deltas = [];
    const listener = (delta) => deltas.push(delta);
    session.on('text_delta', listener);
    await answer(session, '1');
    session.off('text_delta', listener);
    await answer(session, '2');
    expect(deltas).toEqual(['one']);
  });

  test('a permission is settled by its own id, once', async () => {
    const cwd = scratchFolder();
    const session = startSession(scripted(use('write_file', { file_path: 'a', content: '' }), 'Done.'), { cwd });
    const events = record(session, 'prompt_resolved');
    const request = next(session, 'permission_request');
    const { completed } = await session.submit('Go.');
    const { id } = await request;
    session.resolvePermission('another', false);
    session.resolvePermission(id, true);
    session.resolvePermission(id, false);
    await completed;
    expect(readdirSync(cwd)).toEqual(['a']);
    expect(events).toEqual([['prompt_resolved', { id }]]);
  });

  test('the model may ask questions only when someone listens', async () => {
    const questions = [{ question: 'Which?', options: [{ label: 'Red' }, { label: 'Blue' }] }];
    const provider = scripted('one', use('ask_user_question', { questions }), 'two');
    const session = startSession(provider);
    await answer(session, '1');
    expect(provider.offered()).not.toContain('ask_user_question');
    session.on('ask_request', ({ id, questions }) => session.resolveAsk(id, [questions[0].options[1].label]));
    await answer(session, '2');
    expect(provider.results()[0]).toContain('Blue');
  });
});

describe('stopping', () => {
  test('abort keeps the text so far, drops the queue, and leaves the session usable', async () => {
    const provider = scripted(stalls, 'Again.');
    const session = startSession(provider);
    const [started, interrupted] = [next(session, 'text_delta'), next(session, 'interrupted')];
    const [running, waiting] = [await session.submit('1'), await session.submit('2')];
    await started;
    expect([session.isExecuting(), session.getStreamingText()]).toEqual([true, 'So far']);
    session.abort();
    await expect(waiting.completed).rejects.toThrow('cancelled');
    expect(await running.completed).toBe(await interrupted);
    expect(session.isExecuting()).toBe(false);
    expect(session.getMessages().at(-1)).toMatchObject({ content: 'So far', state: 'interrupted' });
    await answer(session, '3');
    expect(spoken(provider.requests[1].messages)).toEqual(['1', 'So far', '3']);
  });

  test('abort ends a running command', async () => {
    const command = 'node -e "setInterval(Date, 1000)"';
    const session = startSession(scripted(use('run_shell_command', { command })), { allowedTools: ['Bash'] });
    const started = next(session, 'tool_start');
    const { completed } = await session.submit('Go.');
    await started;
    expect(session.getActiveTools()).toEqual([{ toolName: 'Bash', firstArg: command, isRunning: true }]);
    session.abort();
    await completed;
    expect(session.getActiveTools()).toEqual([]);
  });

  test('cancelQueue spares the running turn', async () => {
    const session = startSession(scripted('one'));
    const [running, waiting] = [await session.submit('1'), await session.submit('2')];
    session.cancelQueue();
    await expect(waiting.completed).rejects.toThrow('cancelled');
    expect((await running.completed).response).toBe('one');
  });
});

describe('persistence', () => {
  test('a session resumes by its id, and a fork leaves it as it was', async () => {
    const cwd = scratchFolder();
    const provider = scripted('one', 'forked', 'resumed');
    const first = startSession(provider, { cwd });
    await answer(first, '1');
    await first.shutdown();
    const resumeSessionId = first.getSessionId();
    const fork = startSession(provider, { cwd, resumeSessionId, forkSession: true });
    await answer(fork, '2');
    const resumed = startSession(provider, { cwd, resumeSessionId });
    expect(resumed.getMessages()).toEqual(first.getMessages());
    await answer(resumed, '3');
    expect(fork.getSessionId()).not.toBe(resumeSessionId);
    expect(provider.requests.slice(1).map(({ messages }) => spoken(messages))).toEqual([
      ['1', 'one', '2'],
      ['1', 'one', '3'],
    ]);
  });

  test.each([
    ['resumeSessionId', crypto.randomUUID()],
    ['resumeSessionId', '../elsewhere'],
    ['forkSession', true],
    ['sessionStore', {}],
    ['permissionHandler', () => true],
  ])('a bad or unsupported %s is refused by name', (name, value) => {
    expect(() => startSession(scripted(), { [name]: value })).toThrow(`Invalid ${name}`);
  });
});

describe('context', () => {
  test('the state has the tokens in use, and no guessed window', async () => {
    const session = startSession(scripted({ ...reply('one'), usage: { inputTokens: 900, outputTokens: 100 } }));
    const events = record(session, 'context_update');
    await answer(session, '1');
    expect(session.getContextState()).toEqual({ usedTokens: 1000 });
    expect(events.at(-1)).toEqual(['context_update', { usedTokens: 1000 }]);
  });

  test.each([
    ['compactContext', (session) => session.compactContext('Keep the names.')],
    ['the compact command', (session) => session.executeCommand(session.listCommands()[0].name, 'Keep the names.')],
  ])('%s goes on from a summary', async (_, compact) => {
    const provider = scripted('long,'.repeat(20_000), 'The summary.', 'two');
    const session = startSession(provider);
    await answer(session, '1');
    const events = record(session, 'compact', 'text_delta');
    await compact(session);
    expect(events).toEqual([['compact', { summary: 'The summary.' }]]);
    expect(provider.requests[1].messages.at(-1).content).toContain('Keep the names.');
    await answer(session, '2');
    const sent = JSON.stringify(provider.requests[2].messages);
    expect(sent).toContain('The summary.');
    expect(sent).not.toContain('long long');
  });
});

test('the system prompt can be replaced and added to, and the session named', async () => {
  const provider = scripted('one');
  const session = startSession(provider, {
    systemPrompt: 'Be a poet.',
    appendSystemPrompt: 'Rhyme.',
    sessionName: 'a',
  });
  await answer(session, '1');
  expect(provider.requests[0].messages[0].content).toMatch(/^Be a poet\..*Rhyme\.$/s);
  expect(session.getName()).toBe('a');
  session.setName('b');
  expect(session.getName()).toBe('b');
  expect(await session.executeCommand('unknown', '')).toBeNull();
});
