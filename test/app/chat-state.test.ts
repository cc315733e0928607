import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { adoptWindowState } from '../../src/editor/chat/upgrade.js';
import { modelServer, say, stall } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const chips = [{ kind: 'file', label: 'a', ref: 'a' }];
const [first, second] = ['AAAA', 'BBBB'].map((data) => ({ mediaType: 'image/png', data }));

async function project(replies = [], home = scratchFolder()) {
  const server = await modelServer(...replies);
  const cwd = scratchFolder();
  const problems = [];
  const open = (options) =>
    openSession(server, cwd, { home, settings: {}, ...options }).session.on('problem', (text) => problems.push(text));
  const byPerson = (id, mode = 'default') => open({ id, interactive: { defaults: { mode, sandbox: false } } });
  return { server, problems, byPerson, byProgram: open };
}

const imagesOf = ({ journal }) =>
  existsSync(`${journal.path}.unsent`)
    ? readdirSync(`${journal.path}.unsent`).filter((name) => !name.endsWith('.json'))
    : [];

test('after a reload the input has the queued messages and its own, with their images, and no other chat has', async () => {
  const { byPerson, server } = await project([stall('')]);
  const chat = byPerson();
  void chat.prompt({ text: 'Go.' });
  await expect.poll(() => server.requests.length).toBe(1);
  void chat.send({ text: 'Queued.', chips, images: [first] });
  const boxes = [{ owner: 'call', place: 0, text: 'Because' }];
  chat.setUnsent({ input: { images: [second] }, boxes });
  chat.setUnsent({ input: { text: 'Typed.', chips } });
  expect(byPerson(chat.id)).toMatchObject({
    input: { text: 'Queued.\n\nTyped.', chips, images: [first, second] },
    boxes,
  });
  expect(byPerson()).toMatchObject({ input: { text: '' }, boxes: [] });
});

test('an image is written once, and its file goes when it does, also after a reload', async () => {
  const { byPerson } = await project();
  const before = byPerson();
  before.setUnsent({ input: { text: 'Look.', images: [first] } });
  const files = imagesOf(before);
  const chat = byPerson(before.id);
  chat.setUnsent({ input: { images: [{ ...first }] } });
  expect([files.length, imagesOf(chat)]).toEqual([1, files]);
  chat.setUnsent({ input: { images: [] } });
  expect(imagesOf(chat)).toEqual([]);
});

test('two windows on one chat lose none of what is typed in either, and what was sent does not come back', async () => {
  const { byPerson } = await project();
  const one = byPerson();
  const other = byPerson(one.id);
  one.setUnsent({ input: { text: 'In one.', images: [first] } });
  other.setUnsent({ input: { text: 'Sent soon.', images: [first] } });
  other.setUnsent({ input: { text: '', images: [] } });
  other.setUnsent({ input: { text: 'In the other.' } });
  const later = byPerson(one.id);
  expect([later.input.text.split('\n\n').sort(), later.input.images]).toEqual([['In one.', 'In the other.'], [first]]);
  one.setUnsent({ input: { text: 'In one, and more.' } });
  later.setUnsent({ input: { text: '', images: [] } });
  expect(byPerson(one.id).input).toMatchObject({ text: 'In one, and more.', images: [first] });
  one.setUnsent({ input: { text: '', images: [] } });
  expect(existsSync(`${one.journal.path}.unsent`)).toBe(false);
});

test('what cannot be stored or read back is reported once, and the text is kept', async () => {
  const unwritable = await project([], join(scratchFolder({ file: '' }), 'file', 'home'));
  const stuck = unwritable.byPerson();
  stuck.setUnsent({ input: { images: [first] } });
  stuck.setUnsent({ input: { text: 'Typed.' } });
  await sleep(0);
  expect(stuck.input).toMatchObject({ text: 'Typed.', images: [first] });
  expect(unwritable.problems).toEqual([expect.stringContaining('would not outlast a reload')]);

  const { byPerson, problems } = await project();
  const chat = byPerson();
  chat.setUnsent({ input: { text: 'Typed.', images: [first] } });
  rmSync(join(`${chat.journal.path}.unsent`, imagesOf(chat)[0]));
  expect(byPerson(chat.id).input.text).toBe('Typed.');
  await sleep(0);
  expect(problems).toEqual([expect.stringContaining('could not be brought back')]);
});

test('a chat with nothing but unsent text can be found, and deleted', async () => {
  const chat = (await project()).byPerson();
  chat.change({ mode: 'plan' });
  chat.setUnsent({ input: { text: 'Half a\nthought' } });
  expect([chat.project.unsentChats(), await chat.project.chats()]).toMatchObject([
    [{ id: chat.id, title: 'Half a thought' }],
    [],
  ]);
  await chat.project.deleteChat(chat.id);
  expect(readdirSync(join(chat.journal.path, '..'))).toEqual([]);
});

test('a chat keeps the settings that it was given or began with, whatever the defaults become', async () => {
  const { byPerson } = await project([say('Hello.')]);
  const [chosen, begun] = [byPerson(), byPerson()];
  chosen.change({ mode: 'plan', sandbox: true, model: 'large' });
  await begun.prompt({ text: 'Hi.' });
  expect([chosen.id, begun.id, undefined].map((id) => byPerson(id, 'yolo').settings)).toEqual([
    { mode: 'plan', sandbox: true, model: 'large' },
    { mode: 'default', sandbox: false },
    { mode: 'yolo', sandbox: false },
  ]);
});

test('only plan mode passes to or from a program, so no opening gets the rights of another', async () => {
  const { byPerson, byProgram } = await project([say('One.'), say('Two.'), say('Three.')]);
  const [wide, planned] = ['yolo', 'plan'].map((mode) => byProgram({ settings: { mode } }));
  for (const chat of [wide, planned]) await chat.prompt({ text: 'Hi.' });
  expect([byPerson(wide.id).mode, byProgram({ id: wide.id }).mode]).toEqual(['default', 'default']);
  const later = [byPerson(planned.id), byProgram({ id: planned.id }), byProgram({ forkOf: planned.id })];
  expect(later.map(({ mode }) => mode)).toEqual(['plan', 'plan', 'plan']);

  const persons = byPerson();
  persons.change({ mode: 'yolo', sandbox: true });
  persons.setUnsent({ input: { text: 'Mine.' } });
  const program = byProgram({ id: persons.id });
  await program.prompt({ text: 'Hi.' });
  expect(program.settings).toEqual({ mode: 'default', sandbox: false });
  expect(byPerson(persons.id)).toMatchObject({ mode: 'yolo', input: { text: 'Mine.' } });
});

test("a program that enters or leaves plan mode keeps a person's sandbox and model", async () => {
  const { byPerson, byProgram } = await project([say('One.'), say('Two.')]);
  const { id } = byPerson();
  byPerson(id).change({ sandbox: true, model: 'local' });
  for (const [mode, stored] of [
    ['plan', 'plan'],
    ['yolo', 'default'],
  ]) {
    await byProgram({ id, settings: { mode } }).prompt({ text: 'Hi.' });
    expect(byPerson(id).settings).toEqual({ mode: stored, sandbox: true, model: 'local' });
  }
});

test('a window stores only what was chosen in it, and takes over the rest when it shows the chat again', async () => {
  const { byPerson } = await project([say('One.')]);
  const one = byPerson(undefined, 'yolo');
  const other = byPerson(one.id, 'yolo');
  one.change({ mode: 'plan' });
  other.change({ sandbox: true });
  await other.prompt({ text: 'Hi.' });
  other.catchUp();
  expect([byPerson(one.id).settings, other.settings]).toEqual(Array(2).fill({ mode: 'plan', sandbox: true }));
});

test('settings that cannot be understood give plan mode', async () => {
  const { byPerson } = await project();
  const chat = byPerson();
  chat.change({ mode: 'yolo' });
  writeFileSync(`${chat.journal.path}.settings`, '{"mode":');
  expect(byPerson(chat.id, 'yolo').mode).toBe('plan');
});

test('the mode and the unsent text that version 0.1.0 kept with the window go to the shown chat, once', async () => {
  const { byPerson } = await project();
  const fsPath = scratchFolder({ 'unsent-images/one': Buffer.from(first.data, 'base64') });
  const images = [{ mediaType: 'image/png', file: 'one' }];
  const state = new Map([
    ['unsent', { queued: [{ text: 'Queued.', chips, images }], input: { text: 'Typed.', chips: [], images } }],
  ]);
  const workspaceState = { get: (key, none) => state.get(key) ?? none, update: (key, value) => state.set(key, value) };
  const chat = byPerson();
  for (const settings of [{ mode: 'plan', sandbox: true }, undefined]) {
    adoptWindowState(chat, settings, { workspaceState, globalStorageUri: { fsPath } });
  }
  expect(byPerson(chat.id)).toMatchObject({
    settings: { mode: 'plan', sandbox: true },
    input: { text: 'Queued.\n\nTyped.', chips, images: [first] },
  });
});
