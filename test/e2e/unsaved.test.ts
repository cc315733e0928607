import { expect, test } from 'vitest';
import { call, say } from '../support/model-server.js';
import { openByPath } from './support/open-by-path.js';
import { useWorkbench } from './support/workbench.js';

const bench = useWorkbench({ settings: { 'files.autoSave': 'off', 'deckhand.permissionMode': 'auto-edit' } });
const edit = (file_path) => call('edit', { file_path, old_string: 'one', new_string: 'ONE' });
const said = () => JSON.stringify(bench.server.requests.at(-1).messages);

async function typeIn(name) {
  await openByPath(bench, name);
  await bench.page.keyboard.type('3');
}

async function runOn(name, command) {
  await openByPath(bench, name);
  await bench.editor.runCommand(command);
}

test('an undo in unsaved text says so, and can be made again after Revert File', async () => {
  bench.server.script(edit('a.txt'), say('Done.'), say('Noted.'));
  await bench.openChat({ 'a.txt': 'one\ntwo\n' });
  await bench.ask('Go.');
  await bench.answered('Done.');
  expect(said()).not.toContain('Unsaved');
  await typeIn('a.txt');
  await bench.ask('/undo');
  await bench.sees(bench.log).toContain('Unsaved, beside your typing: a.txt.');
  expect(bench.read('a.txt')).toBe('ONE\ntwo\n');
  await bench.ask('And now?');
  await bench.answered('Noted.');
  expect(said()).toContain('that is unsaved');

  await runOn('a.txt', 'File: Revert File');
  await bench.sees(bench.log).toContain('The undo in a.txt was not saved, so the changes are back.');
  await bench.button('Undo').click();
  await bench.button('Undo Changes').click();
  await expect.poll(() => bench.read('a.txt')).toBe('one\ntwo\n');
});

test('an edit in unsaved text says so, and can be undone after a save', async () => {
  bench.server.script(edit('b.txt'), say('Done.'));
  await bench.openChat({ 'b.txt': 'one\ntwo\n' });
  await typeIn('b.txt');
  await bench.ask('Go.');
  await bench.answered('Done.');
  await bench.sees(bench.card('edit')).toContain('unsaved');
  expect(said()).toContain("Unsaved, beside the user's typing: b.txt.");
  expect(bench.read('b.txt')).toBe('one\ntwo\n');

  await runOn('b.txt', 'File: Save');
  await expect.poll(() => bench.read('b.txt')).toBe('ONE\ntwo\n3');
  await bench.ask('/undo');
  await expect.poll(() => bench.read('b.txt')).toBe('one\ntwo\n3');
});
