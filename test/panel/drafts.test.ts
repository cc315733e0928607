import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Drafts } from '../../src/editor/panel/drafts.js';
import { ImageFiles } from '../../src/editor/panel/image-files.js';
import { scratchFolder } from '../support/scratch.js';
import { storage } from './support/storage.js';

const chips = [{ kind: 'file', label: 'a', ref: 'a' }];
const [first, second] = ['AAAA', 'BBBB'].map((data) => ({ mediaType: 'image/png', data }));

function window(folder = scratchFolder()) {
  const state = storage();
  const problems = [];
  const load = (queued = []) =>
    new Drafts(state, new ImageFiles(folder, (problem) => problems.push(problem)), () => queued);
  return { state, folder, problems, load };
}

test('after a reload the input has the queued messages and its own, with their images', () => {
  const { load } = window();
  const drafts = load([{ text: 'Queued.', chips, images: [first] }]);
  drafts.keep({ images: [second] });
  drafts.keep({ text: 'Typed.', chips });
  expect(load().input).toEqual({ text: 'Queued.\n\nTyped.', chips, images: [first, second] });
});

test('an image is written once, and its file goes when it does, also after a reload', async () => {
  const { load, folder } = window();
  load().keep({ images: [first] });
  const files = readdirSync(folder);
  const drafts = load();
  drafts.keep({ images: [{ ...first }] });
  expect(readdirSync(folder)).toEqual(files);
  drafts.keep({ images: [] });
  await expect.poll(() => readdirSync(folder)).toEqual([]);
});

test('an image stays for as long as the stored draft names it', async () => {
  const { load, state } = window();
  const drafts = load();
  drafts.keep({ images: [first] });
  await new Promise(setImmediate);
  state.update = () => new Promise(() => {});
  drafts.keep({ images: [] });
  await new Promise(setImmediate);
  expect(load().input.images).toEqual([first]);
});

test('an image that cannot be stored or read back is reported once, and the text is kept', () => {
  const unwritable = window(join(scratchFolder({ file: '' }), 'file', 'images'));
  const drafts = unwritable.load();
  drafts.keep({ images: [first] });
  drafts.keep({ text: 'Typed.' });
  expect([drafts.input.images, unwritable.load().input.text]).toEqual([[first], 'Typed.']);
  expect(unwritable.problems).toEqual([expect.stringContaining('would not outlast a reload')]);

  const { load, folder, problems } = window();
  load().keep({ text: 'Typed.', images: [first] });
  rmSync(folder, { recursive: true });
  expect([load().input.text, problems]).toEqual(['Typed.', [expect.stringContaining('could not be brought back')]]);
});
