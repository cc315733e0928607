// format-1/ holds a project and the data folder that version 0.1.0 left after a chat in it. Never write it anew: it
// stands for what users have on their disks.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { listChats } from '../../src/store/chat-list.js';
import { SavedRuleStore } from '../../src/store/saved-rules.js';
import { SettingsFile } from '../../src/store/settings.js';
import { chat, sh } from '../checkpoints/support.js';
import { filesIn, posix, unpack } from './support.js';

const ID = '0b6f1c2e-5d3a-4e7b-9a41-7c2d8e9f0a13';

function resume() {
  const { root, home } = unpack('format-1');
  return chat({}, { folders: [root], home, id: ID });
}

posix('the chat is listed by its name', async () => {
  const { root, home } = unpack('format-1');
  expect(await listChats(home, root)).toEqual([
    { id: ID, title: 'Cart work', createdAt: 1798708897691, updatedAt: 1798708899498 },
  ]);
});

posix('the profile and the saved rules are read', async () => {
  const { root, home } = unpack('format-1');
  const settings = new SettingsFile(home);
  expect(await settings.defaultProfile()).toEqual({
    baseUrl: 'http://localhost:11434/v1',
    format: 'openai-chat',
    model: 'small',
    effort: 'low',
    keyVariable: 'LOCAL_KEY',
    models: { small: { contextWindow: 32000, prices: { input: 1, output: 2 } } },
  });
  expect(await new SavedRuleStore(settings, root).read()).toEqual(['ShellTool(npm test)', 'WriteTool(docs/**)']);
});

posix("it resumes from the summary, on the newest branch, with the image and without the subagent's work", async () => {
  const { turn, server } = await resume();
  await turn();
  const [, ...messages] = server.requests[0].messages;
  expect(messages.map(({ content, tool_calls }) => tool_calls?.[0].function.name ?? content)).toEqual([
    expect.stringMatching(/Fix the cart\..*The cart is fixed\..*\[pending\] Tidy up/s),
    expect.any(String),
    [
      { type: 'text', text: 'What does this cost?' },
      { type: 'image_url', image_url: { url: expect.stringMatching(/^data:image\/png;base64,iVBOR.{89}==$/) } },
    ],
    'agent',
    'The price is 1.',
    'It costs 1.',
    'Tidy up.',
    'run_shell_command',
    '[No output. Exit code 0.]',
    'Tidied.',
    'Change the last line.',
    'edit',
    'Changed cart.txt.',
    'Changed.',
    expect.stringMatching(/undid your changes to "cart.txt".*Go\.$/s),
  ]);
});

posix('its undo is redone, and a new command, the stored one and both edits are undone', async () => {
  const { session, turn, cwd, read } = await resume();
  await session.redo();
  expect(read('cart.txt')).toBe('ONE\ntwo\nTHREE\n');
  await turn(sh('rm price.txt'));
  // It did not record whether a command's changes were its own.
  const uncertain = ['made/new.txt', 'price.txt'].map((name) => join(cwd, name));
  expect(await session.undo({ fromTurn: 1 })).toMatchObject({ conflicts: [], uncertain });
  expect(['cart.txt', 'old.txt', 'price.txt'].map(read)).toEqual(['one\ntwo\nthree\n', 'old\n', '2\n']);
  expect((await session.undo({ fromTurn: 1 }, { all: true })).conflicts).toEqual([]);
  expect(filesIn(cwd)).toEqual({ 'cart.txt': 'one\ntwo\nthree\n', 'old.txt': 'old\n', 'price.txt': '1\n' });
  expect(fs.existsSync(join(cwd, 'made'))).toBe(false);
});
