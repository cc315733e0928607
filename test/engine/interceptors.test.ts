import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bodyOf, madeUp, privateKey } from '../permissions/made-up.js';
import { call, KEY, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const said = (request) => request.messages.slice(1).map(({ content }) => content);

test('a message that comes during a round joins the next request, and one at the end earns another', async () => {
  const server = await modelServer(call('read_file', { file_path: 'a' }), say('First.'), say('Second.'));
  const after = (requests, text) => async () => (server.requests.length === requests ? [{ type: 'user', text }] : []);
  const interceptors = [{ beforeRequest: after(1, 'Also this.'), beforeStop: after(2, 'And this.') }];
  const end = await openSession(server, scratchFolder({ a: 'text' }), { interceptors }).send('Go.');
  expect(end).toMatchObject({ outcome: 'done', rounds: 3 });
  expect(said(server.requests[2])).toEqual(['Go.', null, 'text', 'Also this.', 'First.', 'And this.']);
});

test("every call and request, a subagent's too, passes each point in the list's order", async () => {
  const server = await modelServer(
    call('skill', { skill: 'tidy' }),
    call('agent', { prompt: 'Write it.' }),
    call('write_file', { file_path: 'a', content: 'new' }),
    say('Written.'),
    say('Done.'),
  );
  const passed = [];
  const watcher = (name) => {
    const moment =
      (point) =>
      async ({ parentCallId = 'main' }) => {
        passed.push(`${name} ${point} ${parentCallId}`);
        return [];
      };
    const around = async (what, next) => {
      passed.push(`${name} enters ${what}`);
      const output = await next();
      passed.push(`${name} leaves ${what}`);
      return output;
    };
    return {
      beforeRequest: moment('request'),
      beforeStop: moment('stop'),
      beforeTool: async ({ tool }) => void passed.push(`${name} before ${tool.name}`),
      aroundTool: ({ tool }, next) => around(tool.name, next),
      aroundWrite: (_, next) => around('write_file', next),
      async afterTool({ tool }, output) {
        passed.push(`${name} after ${tool.name}`);
        return { ...output, text: `${output.text} +${name}` };
      },
    };
  };
  const cwd = scratchFolder({ '.agents/skills/tidy/SKILL.md': 'Tidy up.' });
  const interceptors = [watcher('A'), watcher('B')];
  await openSession(server, cwd, { interceptors, mode: 'yolo', checkpoints: true }).send('Go.');

  const both = (point) => [`A ${point}`, `B ${point}`];
  const run = (tool, ...inside) => [
    ...both(`before ${tool}`),
    ...both(`enters ${tool}`),
    ...inside,
    ...both(`leaves ${tool}`).reverse(),
    ...both(`after ${tool}`),
  ];
  expect(passed).toEqual([
    ...both('request main'),
    ...run('skill'),
    ...both('request main'),
    ...run('agent', ...both('request call_2'), ...run('write_file'), ...both('request call_2'), ...both('stop call_2')),
    ...both('request main'),
    ...both('stop main'),
  ]);
  expect(said(server.requests[3]).at(-1)).toMatch(/ \+A \+B$/);
  expect(server.toolResults()).toEqual([expect.stringMatching(/^Tidy up\..* \+A \+B$/s), 'Written. +A +B']);
});

test('secrets in what the editor attaches or reports are masked', async () => {
  const secret = 'pk_live_93hfj29Dk20fk';
  const server = await modelServer(say('Hello.'));
  const interceptors = [
    { beforeRequest: async () => [{ type: 'note', topic: 'editor', text: `Bad value ${secret}` }] },
  ];
  const { session, journal } = openSession(server, scratchFolder({ '.env': `TOKEN=${secret}` }), { interceptors });
  await session.prompt({
    text: 'Why?',
    attachments: [{ label: 'terminal', text: `TOKEN is ${secret}, and the key ${KEY}` }],
  });
  for (const text of [JSON.stringify(server.requests), readFileSync(journal.path, 'utf8')]) {
    expect(text).toContain('TOKEN is [secret hidden]');
    expect([text.includes(secret), text.includes(KEY)]).toEqual([false, false]);
  }
});

test('an attachment is masked by its content too, also a selection from the middle of a private key', async () => {
  const [key, token] = [privateKey(), `ghp_${madeUp('token', 36)}`];
  const server = await modelServer(say('Hello.'));
  const { session } = openSession(server, scratchFolder({ 'notes.txt': key }));
  await session.prompt({ text: 'Why?', attachments: [{ label: 'notes.txt', text: `${bodyOf(key)[2]}\n${token}` }] });
  expect(said(server.requests[0]).join()).toContain('[secret hidden]\n[secret hidden]');
});

test('resending an earlier message is a branch: the model forgets what followed, and the journal does not', async () => {
  const cwd = scratchFolder();
  const server = await modelServer(say('One.'), say('Two.'), say('Other.'), say('Three.'));
  const { send, session, journal, ofType, home, id } = openSession(server, cwd);
  await send('First.');
  await send('Second.');
  await session.resend(ofType('user')[1].id, 'Instead.');
  await openSession(server, cwd, { home, id }).send('Third.');
  expect(said(server.requests.at(-1))).toEqual(['First.', 'One.', 'Instead.', 'Other.', 'Third.']);
  expect(readFileSync(journal.path, 'utf8')).toContain('Second.');
});
