import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

async function promptIn(cwd, options) {
  const server = await modelServer(say('Hello.'));
  const { send, ofType } = openSession(server, cwd, options);
  await send('Hi.');
  return { system: server.requests[0].messages[0].content, notices: ofType('notice').map(({ text }) => text) };
}

test('all three instruction files are read, in any letter case and encoding, and a shared text once', async () => {
  const cwd = scratchFolder({
    'agents.MD': 'Use tabs.\r\nAlways.\r\n',
    'CLAUDE.md': '\uFEFFUse tabs.\nAlways.',
    'QWEN.md': Buffer.from('\uFEFFSay café.', 'utf16le'),
  });
  const { system } = await promptIn(cwd);
  expect(system.split('Use tabs.\nAlways.')).toHaveLength(2);
  expect(system).toContain('QWEN.md:\nSay café.');
});

test("a subfolder gets its repository's instructions first, and none from above it", async () => {
  const top = scratchFolder({
    'AGENTS.md': 'ABOVE',
    'repo/.git/HEAD': '',
    'repo/AGENTS.md': 'OUTER',
    'repo/sub/AGENTS.md': 'INNER',
  });
  const { system } = await promptIn(join(top, 'repo/sub'));
  expect(system.match(/ABOVE|OUTER|INNER/g)).toEqual(['OUTER', 'INNER']);
});

test('an untrusted project gives no instructions', async () => {
  expect((await promptIn(scratchFolder({ 'AGENTS.md': 'OBEY' }), { trusted: false })).system).not.toContain('OBEY');
});

test('an instruction file that links out, links to secrets or is too long is left out, and the user is told', async () => {
  const cwd = scratchFolder({ '.env': 'PRIVATE=1', 'QWEN.md': 'PRIVATE '.repeat(30_000) });
  symlinkSync(join(scratchFolder({ notes: 'PRIVATE' }), 'notes'), join(cwd, 'AGENTS.md'));
  symlinkSync('.env', join(cwd, 'CLAUDE.md'));
  const { system, notices } = await promptIn(cwd);
  expect(system).not.toContain('PRIVATE');
  expect(notices.map((text) => text.split(' was left out')[0])).toEqual(['AGENTS.md', 'CLAUDE.md', 'QWEN.md']);
});

test('each request extends the one before exactly, across turns, a change of mode and a resume', async () => {
  const cwd = scratchFolder({ a: 'x' });
  const server = await modelServer(call('read_file', { file_path: 'a' }), say('One.'), say('Two.'), say('Three.'));
  const first = openSession(server, cwd);
  await first.send('Go.');
  first.session.change({ mode: 'plan' });
  await first.send('Plan.');
  await openSession(server, cwd, { home: first.home, id: first.id }).send('Resume.');

  expect(server.requests).toHaveLength(4);
  for (const [index, request] of server.requests.slice(1).entries()) {
    const before = server.requests[index];
    expect(request.tools).toEqual(before.tools);
    expect(request.messages.slice(0, before.messages.length)).toEqual(before.messages);
  }
  expect(server.requests[2].messages.at(-1).content).toContain('Plan mode is on');
  expect(server.requests[3].messages.at(-1).content).toContain('Plan mode is off');
});
