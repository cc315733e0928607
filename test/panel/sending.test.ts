// The way from the input to the journal, with the real engine behind a stand-in for the editor's events and storage.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Chats } from '../../src/editor/chat/chats.js';
import { Sender } from '../../src/editor/panel/sender.js';
import { Journal } from '../../src/store/journal.js';
import { modelServer, refuse, say, stall } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';
import { storage } from './support/storage.js';

vi.mock('vscode', () => ({
  EventEmitter: class {
    listeners = new Set();
    event = (listener) => {
      this.listeners.add(listener);
      return { dispose: () => this.listeners.delete(listener) };
    };
    fire(value) {
      for (const listener of [...this.listeners]) listener(value);
    }
    dispose() {
      this.listeners.clear();
    }
  },
  Disposable: { from() {} },
  window: { async showInformationMessage() {} },
  workspace: {
    isTrusted: true,
    getConfiguration: () => new Map([['permissionMode', 'yolo']]),
    onDidChangeConfiguration() {},
    onDidGrantWorkspaceTrust() {},
  },
}));
vi.mock('../../src/editor/chat/editor-session.js', () => ({
  openEditorSession({ journal, onEvent, waitFor }, { server, cwd, slow }) {
    const tools = () => waitFor('MCP servers', Promise.resolve(slow.tools ?? []));
    const { session } = openSession(server, cwd, { journal, onEvent, tools });
    return { session, close: () => session.close() };
  },
}));

const draftOf = (text, more) => ({ text, chips: [], images: [], ...more });
const said = (chat) => chat.records.filter(({ type }) => type === 'user').map(({ text }) => text);
const until = (value) => expect.poll(value, { timeout: 20_000 });
const image = { mediaType: 'image/png', data: 'AAAA' };

function gate() {
  let open = () => {};
  const passed = new Promise((resolve) => {
    open = () => resolve([]);
  });
  return { passed, open };
}

async function window(...replies) {
  const server = await modelServer(...replies);
  const home = scratchFolder();
  const returned = [];
  const slow = {};
  const giveBack = (draft) => returned.push(draft);
  const chats = new Chats({ home, log: { write() {} }, giveBack, server, cwd: scratchFolder(), slow }, storage());
  const knowledge = { attachmentsOf: async () => slow.attachments ?? [], activeChip: () => null };
  const sender = new Sender(
    { home, chats, knowledge, report: (error) => returned.push(error) },
    { giveBack, post() {}, onPreparingChange() {}, shows: () => true },
  );
  const start = async () => {
    sender.send(chats.shown, draftOf('First.'));
    await until(() => server.requests.length).toBe(1);
    return chats.shown;
  };
  return { server, home, chats, sender, returned, slow, start };
}

test('a chat that is left while its message is prepared gets it once, and can still be stopped', async () => {
  const { chats, sender, returned, slow, server } = await window(stall(''));
  const { passed, open } = gate();
  slow.attachments = passed;
  const chat = chats.shown;
  sender.send(chat, draftOf('Go.'));
  chats.show(chats.create());
  open();
  await until(() => server.requests.length).toBe(1);
  expect(chats.isRunning(chat.id)).toBe(true);
  chats.stopAll();
  await until(() => chat.running).toBe(false);
  expect([said(chat), returned]).toEqual([['Go.'], []]);
});

test('a message that is still being prepared at Stop comes back, and starts no turn', async () => {
  const { sender, returned, slow, start } = await window(stall(''));
  const chat = await start();
  const { passed, open } = gate();
  slow.attachments = passed;
  sender.send(chat, draftOf('Second.'));
  await sleep(0);
  chat.stop();
  await until(() => chat.running).toBe(false);
  open();
  await until(() => returned).toEqual([draftOf('Second.')]);
  expect([said(chat), chat.running]).toEqual([['First.'], false]);
});

test('the queue of a chat out of sight counts as unsent, and comes back once when the window closes', async () => {
  const { chats, sender, returned, start } = await window(stall(''));
  sender.send(await start(), draftOf('Second.'));
  await until(() => chats.unsent).toEqual([draftOf('Second.')]);
  chats.show(chats.create());
  expect(chats.unsent).toEqual([draftOf('Second.')]);
  await chats.closeAll();
  await sleep(0);
  expect([returned, chats.unsent]).toEqual([[draftOf('Second.')], []]);
});

test('a message queued behind a palette task comes back when the task is stopped', async () => {
  const { chats, sender, returned } = await window(stall(''));
  const chat = chats.create();
  const turn = chat.send({ text: 'Task.' });
  sender.send(chat, draftOf('More.'));
  await until(() => chat.queue.messages.length).toBe(1);
  chat.stop();
  await turn;
  expect(returned).toEqual([draftOf('More.')]);
});

test('a slash command leaves a pasted image in the input', async () => {
  const { chats, sender, returned } = await window();
  sender.send(chats.shown, draftOf('/help', { images: [image] }));
  await until(() => returned).toEqual([draftOf('', { images: [image] })]);
});

test('a chat that is opened again has the mode that it was left in', async () => {
  const { chats } = await window();
  const chat = chats.shown;
  chat.change({ mode: 'plan' });
  chats.show(chats.create());
  expect(chats.open(chat.id)).not.toBe(chat);
  expect([chats.open(chat.id).mode, chats.shown.mode]).toEqual(['plan', 'yolo']);
});

test('a long wait is named for as long as it lasts', async () => {
  const { chats, slow } = await window(say('Done.'));
  const { passed, open } = gate();
  slow.tools = passed;
  const turn = chats.shown.send({ text: 'Go.' });
  await until(() => chats.shown.waitingFor).toBe('MCP servers');
  open();
  expect([(await turn).outcome, chats.shown.waitingFor]).toEqual(['done', null]);
});

test('a prompt that another window kept out comes back, and Retry does not take up the turn before it', async () => {
  const { chats, sender, returned, server, home } = await window(refuse(400, { message: 'Not today' }));
  const chat = chats.shown;
  await chat.send({ text: 'First.' });
  expect(chat.canRetry).toBe(true);
  const otherWindow = new Journal(home, chat.id, []);
  otherWindow.acquire();
  sender.send(chat, draftOf('Second.'));
  await until(() => returned).toEqual([draftOf('Second.')]);
  otherWindow.release();
  sender.retry(chat);
  expect([chat.canRetry, chat.running, server.requests.length]).toEqual([false, false, 1]);
});

test('a retry that fails can be retried, but not a compaction, also after the chat is opened again', async () => {
  const no = refuse(400, { message: 'Not today' });
  const { chats } = await window(no, no, say('Done.'), no);
  const chat = chats.shown;
  await chat.send({ text: 'First.' });
  await chat.send();
  expect(chat.canRetry).toBe(true);
  await chat.send();
  expect([(await chat.compact()).outcome, chat.canRetry]).toEqual(['failed', false]);
  await chats.close(chat.id);
  expect(chats.open(chat.id).canRetry).toBe(false);
});
