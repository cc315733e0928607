import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { expect, test } from 'vitest';
import { Project } from '../../src/app/project.js';
import { chatAsMarkdown } from '../../src/editor/history/export-markdown.js';
import { listChats } from '../../src/store/chat-list.js';
import { writeChatName } from '../../src/store/chat-name.js';
import { chatsThatMention } from '../../src/store/chat-search.js';
import { call, modelServer, say, stall } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

async function chat() {
  const cwd = scratchFolder({ a: 'old\n' });
  const home = scratchFolder();
  const server = await modelServer(
    call('edit', { file_path: 'a', old_string: 'old', new_string: 'new' }),
    call('run_shell_command', { command: "echo '```' tool-only" }),
    say('It says "a+b" (now).'),
  );
  const host = openSession(server, cwd, { home, mode: 'yolo', checkpoints: true });
  await host.send('Change it.');
  return { ...host, cwd, server };
}

test('a chat can be renamed, and named back', async () => {
  const { home, cwd, journal } = await chat();
  await writeChatName(journal.path, ' My name ');
  expect(await listChats(home, cwd)).toMatchObject([{ title: 'My name' }]);
  await writeChatName(journal.path, '');
  expect(await listChats(home, cwd)).toMatchObject([{ title: 'Change it.' }]);
});

test.each([
  ['"A+B" (now', true],
  ['change IT', true],
  ['tool-only', false],
  ['.*', false],
])('a search for %s finds the chat: %s', async (text, found) => {
  const { journal, id } = await chat();
  expect(await chatsThatMention(text, dirname(journal.path), rgPath, new AbortController().signal)).toEqual(
    found ? [id] : [],
  );
});

test('deleting a chat leaves no file of it, and is refused while it is at work', async () => {
  const { home, cwd, id, journal, server, session, send } = await chat();
  await writeChatName(journal.path, 'Name');
  server.script(stall(''));
  const turn = send('More.');
  await expect.poll(() => server.requests.length).toBe(4);
  await expect(new Project(home, [cwd], true).deleteChat(id)).rejects.toThrow('at work');
  await session.close();
  await turn;
  await new Project(home, [cwd], true).deleteChat(id);
  const left = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(left.map(({ parentPath, name }) => join(parentPath, name))).toEqual([]);
});

test('an export holds the messages, the diffs and the output, whatever fences they contain', async () => {
  const markdown = chatAsMarkdown('Title', (await chat()).journal.records);
  expect(markdown).toMatch(/^# Title\n\n## You\n\nChange it\.\n\n## Deckhand\n/);
  expect(markdown).toContain('```diff\n+++ a\n@@\n-old\n+new\n```');
  expect(markdown).toContain('``` tool-only\n````\n\nIt says "a+b" (now).');
});
