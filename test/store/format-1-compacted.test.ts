// Version 0.1.0 wrote these journals. Beside each are the messages that it then sent for the prompt "Resume.", without
// the system prompt. Never write them anew. ROOT is the project's path.
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { listChats } from '../../src/store/chat-list.js';
import { journalPath } from '../../src/store/home.js';
import { modelServer, say } from '../support/model-server.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const EXAMPLES = ['several', 'branch', 'fork', 'subagent', 'on-request', 'kept-prompt'];
const stored = (name) => readFileSync(join(import.meta.dirname, 'format-1-compacted', name), 'utf8');
const linesOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

async function unpack(name) {
  const [cwd, home, text] = [scratchFolder(), scratchFolder(), stored(`${name}.jsonl`)];
  const id = linesOf(text)[0].sessionId;
  const path = journalPath(home, cwd, id);
  writeFiles(dirname(path), { [basename(path)]: text });
  const server = await modelServer(say('Resumed.'), say('Again.'), say('More.'), say('Last.'));
  return {
    cwd,
    home,
    id,
    text,
    expected: JSON.parse(stored(`${name}.request.json`)),
    open: (options = { id }) => openSession(server, cwd, { home, ...options }),
    sent: () => server.requests.at(-1).messages.slice(1),
    onDisk: () => readFileSync(path, 'utf8'),
  };
}

test.each(EXAMPLES)('"%s" resumes with the same request, and the next resume extends it', async (name) => {
  const { open, sent, expected } = await unpack(name);
  await open().send('Resume.');
  expect(JSON.stringify(sent())).toBe(JSON.stringify(expected));
  await open().send('And again.');
  expect(sent()).toEqual([
    ...expected,
    { role: 'assistant', content: 'Resumed.' },
    { role: 'user', content: 'And again.' },
  ]);
});

test.each(EXAMPLES)('a fork of "%s" is in the new format, and sends the same', async (name) => {
  const { open, sent, expected, id, text, onDisk } = await unpack(name);
  const fork = open({ forkOf: id });
  await fork.send('Resume.');
  expect(sent()).toEqual(expected);
  expect(readFileSync(fork.journal.path, 'utf8')).not.toMatch(/"kept":|"version":1/);
  expect(onDisk()).toBe(text);
});

test('opening changes nothing; going on adds one header, at which the old version stops, before any record', async () => {
  const { open, text, onDisk, home, cwd } = await unpack('several');
  const chat = open();
  expect(onDisk()).toBe(text);
  await chat.send('Resume.');
  await open().send('And again.');
  expect(onDisk().slice(0, text.length)).toBe(text);
  const added = linesOf(onDisk().slice(text.length));
  expect(added[0]).toMatchObject({ type: 'header', version: 2 });
  expect(added.filter(({ type }) => type === 'header')).toHaveLength(1);
  expect(await listChats(home, cwd)).toMatchObject([{ title: 'First.', createdAt: linesOf(text)[0].time }]);
});

test('a new compaction follows the old ones, and an edit goes back between them', async () => {
  const { open, sent } = await unpack('several');
  await open().session.compact();
  await open().send('Resume.');
  expect(sent().map(({ content }) => content)).toEqual([
    expect.stringMatching(/First\..*Second\..*Third\..*Resumed\..*Tidy up/s),
    '(No reply was given.)',
    'Resume.',
  ]);
  const first = sent();
  await open().send('And again.');
  expect(sent().slice(0, first.length)).toEqual(first);

  const { session, journal } = open();
  await session.resend(journal.records.find(({ text }) => text === 'Second.').id, 'Instead.');
  const [opening, ...rest] = sent();
  expect(opening.content).toMatch(/First\..*Summary 1\./s);
  expect(rest.map(({ content }) => content?.slice(0, 6))).toEqual([
    ...[5, 6, 7, 8].flatMap((file) => [undefined, `file ${file}`]),
    'Done: ',
    'Instea',
  ]);
});
