import { expect, test } from 'vitest';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { chat, edit, NOTHING } from './support.js';

const LINES = 'one\ntwo\nthree\nfour\n';
const EDITED = LINES.replace('one', 'ONE');

/** A chat on the file `a`, with an editor that holds its unsaved text. */
async function editing() {
  const editor = { buffer: undefined };
  class Files extends DiskFiles {
    read = async (path) => editor.buffer ?? super.read(path);
    async write(path, text) {
      if (editor.buffer === undefined) return super.write(path, text);
      editor.buffer = text;
      return text;
    }
  }
  const opened = await chat({ a: LINES }, { files: new Files() });
  return Object.assign(editor, opened, {
    type: () => (editor.buffer = `${opened.read('a')}typed\n`),
    revert: () => (editor.buffer = undefined),
    saveBuffer() {
      opened.save('a', editor.buffer);
      editor.buffer = undefined;
    },
  });
}

test('an undo in a buffer says so, and can be made again once the buffer is thrown away', async () => {
  const { session, turn, type, revert, entries, at, read } = await editing();
  await turn(edit('a', 'one', 'ONE'));
  type();
  await session.undo();
  expect(entries('undo')).toMatchObject([{ unsaved: [at('a')], turns: [{ state: 'undone' }] }]);
  expect(entries('note').at(-1).text).toContain('In "a" that is unsaved');
  await session.recheckUndos();
  expect([entries('undo').length, read('a')]).toEqual([1, EDITED]);

  revert();
  expect((await session.undo()).restored).toEqual([at('a')]);
  expect(entries('undo')[1]).toMatchObject({ discarded: true, turns: [{ state: 'standing' }] });
  expect(read('a')).toBe(LINES);
});

test('an undo in a buffer holds once that is saved, and can be redone', async () => {
  const { session, turn, type, saveBuffer, read } = await editing();
  await turn(edit('a', 'one', 'ONE'));
  type();
  await session.undo();
  saveBuffer();
  expect(await session.undo()).toEqual(NOTHING);
  await session.redo();
  expect(read('a')).toBe(`${EDITED}typed\n`);
});

test('an edit and its undo that both went with the buffer leave nothing to undo', async () => {
  const { session, turn, type, revert, entries, read } = await editing();
  type();
  await turn(edit('a', 'one', 'ONE'));
  await session.undo();
  revert();
  expect(await session.undo()).toEqual(NOTHING);
  expect([entries('undo').length, read('a')]).toEqual([1, LINES]);
});

test.each([false, true])(
  'an edit that went with the buffer blocks no earlier one (undone there: %s)',
  async (undone) => {
    const { session, turn, type, revert, at, read } = await editing();
    const first = await turn(edit('a', 'one', 'ONE'));
    type();
    await turn(edit('a', 'typed', 'TYPED'));
    const both = { fromTurn: first.turn };
    if (undone) await session.undo(both);
    revert();
    expect(await session.undo(both)).toEqual({ ...NOTHING, restored: [at('a')] });
    expect(read('a')).toBe(LINES);
  },
);
