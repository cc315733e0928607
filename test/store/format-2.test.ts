// format-2/ holds a project and its data folder after a chat in journal format 2. Never write it anew: it stands for
// what users have on their disks.
import { join } from 'node:path';
import { expect } from 'vitest';
import { Project } from '../../src/app/project.js';
import { chat } from '../checkpoints/support.js';
import { filesIn, posix, unpack } from './support.js';

const ID = '7d1e4a90-2c6b-4f58-8e37-5b9a0c3d6f21';

function resume(options) {
  const { root, home } = unpack('format-2');
  return chat({}, { folders: [root], home, id: ID, ...options });
}

posix('the chat is listed by its name, and without that by its edited first prompt', async () => {
  const { root, home } = unpack('format-2');
  const project = new Project(home, [root], true);
  expect(await project.chats()).toMatchObject([{ id: ID, title: 'Cart work' }]);
  project.renameChat(ID, '');
  expect(await project.chats()).toMatchObject([{ id: ID, title: 'Fix the cart.' }]);
});

posix('it comes back with its settings and its unsent text', async () => {
  const { session } = await resume({ settings: {}, interactive: { defaults: { mode: 'yolo', sandbox: true } } });
  expect(session.settings).toEqual({ mode: 'plan', sandbox: false, model: 'small' });
  expect(session.input).toEqual({
    text: 'And the tax?',
    chips: [],
    images: [{ mediaType: 'image/png', data: expect.stringMatching(/^iVBOR.{89}==$/) }],
  });
});

posix('it resumes from the summary and the entries that were kept', async () => {
  const { turn, server, entries } = await resume();
  await turn();
  const [, opening, ...messages] = server.requests[0].messages;
  expect(opening.content).toMatch(/<message>\nFix the cart\..*The cart is fixed\..*\[pending\] Tidy up/s);
  expect(opening.content).not.toContain('Abandoned');
  expect(messages.map(({ content, tool_calls }) => tool_calls?.[0].function.name ?? content)).toEqual([
    ...['todo_write', 'To-do list saved: 0 of 1 done.', 'edit', 'Changed cart.txt.', 'read_file', '1', 'Fixed.'],
    ...['Tidy up.', 'run_shell_command', '[No output. Exit code 0.]', 'Tidied.'],
    ...['Build it.', 'run_shell_command', '[No output. Exit code 0.]', 'Built.'],
    ...['Change the last line.', 'edit', 'Changed cart.txt.', 'Changed.'],
    expect.stringMatching(/undid your changes to "cart.txt".*Go\.$/s),
  ]);
  expect(entries('context')[0].windowTokens).toBe(32_000);
});

posix('its undo is redone, its certain changes are undone, and the uncertain one only by choice', async () => {
  const { session, cwd, read } = await resume();
  await session.redo();
  expect(read('cart.txt')).toBe('ONE\ntwo\nTHREE\n');
  const atFirst = {
    'build.sh': 'echo built > built.txt\n',
    'cart.txt': 'one\ntwo\nthree\n',
    'old.txt': 'old\n',
    'price.txt': '1\n',
  };
  expect(await session.undo({ fromTurn: 1 })).toMatchObject({ conflicts: [], uncertain: [join(cwd, 'built.txt')] });
  expect(filesIn(cwd)).toEqual({ ...atFirst, 'built.txt': 'built\n' });
  await session.undo({ fromTurn: 1 }, { all: true });
  expect(filesIn(cwd)).toEqual(atFirst);
});
