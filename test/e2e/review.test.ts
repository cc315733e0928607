import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from 'vitest';
import { call, say, together } from '../support/model-server.js';
import { openByPath } from './support/open-by-path.js';
import { useWorkbench } from './support/workbench.js';

const AUTO_SAVE_MS = 3000;
const bench = useWorkbench({
  settings: {
    'files.autoSave': 'off',
    'files.trimTrailingWhitespace': true,
    'files.insertFinalNewline': true,
    'editor.formatOnSave': true,
    '[ini]': { 'files.autoSave': 'afterDelay' },
    'files.autoSaveDelay': AUTO_SAVE_MS,
  },
});
const edit = (file_path, old_string, new_string) => call('edit', { file_path, old_string, new_string });
const write = (file_path, content) => call('write_file', { file_path, content });
const tabs = () => bench.page.locator('.part.editor .tab');
const status = () => bench.page.locator('.part.statusbar');
const right = () => bench.diff.locator('.editor.modified .lines-content > .view-lines');
const press = (key) => bench.page.keyboard.press(key);
const lineOf = (side, text) => bench.diff.locator(`.editor.${side} .view-line`, { hasText: text }).first();
const cards = () => bench.panel.locator('.call');
const reason = () => bench.panel.getByLabel('Reason for rejecting');
/** Thirty lines, with the given ones in place of those of their numbers. */
const numbered = (lines = {}) =>
  Array.from({ length: 30 }, (_, at) => `${lines[at + 1] ?? `line ${at + 1}.`}\n`).join('');
const THREE = { 3: 'AAA', 14: 'BBB', 26: 'CCC' };
const threeEdits = (name) => together(...Object.entries(THREE).map(([at, text]) => edit(name, `line ${at}.`, text)));
// Longer than the time in which a second answer counts as a double click.
const pause = () => sleep(400);
/** A hunk command ends by moving the cursor, which must not overtake the next click. */
const cursorAt = (line) => bench.sees(status()).toContain(`Ln ${line},`);

/** Types at the end of a line of the proposal, and waits until the card shows that too. */
async function typeAfter(line, keys) {
  await lineOf('modified', line).click();
  await press('End');
  await bench.page.keyboard.type(keys);
  await bench.sees(cards().locator('tr.added')).toContain(line + keys);
}

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await bench.editor.runCommand('Deckhand: Stop');
});

// First, because a window's first diff is the slowest to be computed.
test('a diff that is closed as it opens can be opened again', async () => {
  bench.server.script(edit('a.txt', 'a', 'A'), say('Done.'));
  await bench.openChat({ 'a.txt': 'a\n' });
  const closed = bench.page.evaluate(async () => {
    while (!document.querySelector('.monaco-diff-editor')) await new Promise((resolve) => setTimeout(resolve, 5));
    await new Promise((resolve) => setTimeout(resolve, 150));
    document.querySelector('.tab .tab-actions .action-label').click();
  });
  await bench.ask('Go.');
  await closed;
  await expect.poll(() => tabs().count()).toBe(0);
  await bench.button('Open Diff').click();
  await bench.sees(right()).toContain('A');
  await bench.button('Reject Edit').click();
  await bench.answered('Done.');
});

test('hunks are stepped through and rejected, and what is left is written byte for byte', async () => {
  const before = 'one  \r\nAAA\ntwo\nBBB\r\nthree 😀\r\nCCC\r\nfour\n  five\nsix\nDDD\nseven';
  const after = 'one  \r\naaa\ntwo\nbbb\nthree 😀\r\nfour\n\tfive\nsix\nseven';
  bench.server.script(edit('mixed.txt', before, after), say('Done.'));
  await bench.openChat({ 'mixed.txt': before });
  await bench.ask('Go.');
  await bench.sees(right()).toContain('bbb');
  await bench.sees(status()).toContain('Deckhand: review the edit');
  await lineOf('modified', 'aaa').click();
  await bench.sees(status()).toContain('UTF-8');
  await bench.sees(status()).not.toContain('BOM');
  await expect.poll(() => notes()).toContain('indent: 2 spaces → 1 tab');
  await bench.editor.screenshot('review-hunks');

  await press('Alt+F5');
  await cursorAt(4);
  await bench.editor.runCommand('Deckhand: Reject Hunk');
  await bench.sees(right()).toContain('BBB');
  await cursorAt(6);
  await press('Control+Alt+Z');
  await bench.sees(right()).toContain('CCC');
  await cursorAt(8);
  await press('Control+Home');
  await cursorAt(1);
  await lineOf('original', 'DDD').click();
  await bench.editor.runCommand('Deckhand: Reject Hunk');
  await bench.sees(right()).toContain('DDD');
  await cursorAt(8);
  await lineOf('modified', 'aaa').click();
  await press('End');
  await bench.page.keyboard.type('!');
  await bench.sees(right()).toContain('aaa!');

  await bench.input.click();
  await bench.button('Accept Edit').click();
  await bench.answered('Done.');
  expect(bench.read('mixed.txt')).toBe(before.replace('AAA', 'aaa!').replace('  five', '\tfive'));
  expect(bench.server.toolResults()[0]).toMatch(/changes by the user.*\+aaa!.*\+BBB/s);
  await expect.poll(() => tabs().count()).toBe(0);
  expect(await bench.modal.count()).toBe(0);
  expect(await bench.page.evaluate(() => document.activeElement.tagName)).toBe('IFRAME');
});

test('typing in a proposal outlasts its tab, a save changes nothing in it, and with no hunk left it is rejected', async () => {
  bench.server.script(edit('a.ini', 'x=1', 'x=2'), edit('b.json', '1', '2'), say('Done.'));
  // With mixed line ends the file itself is written past the editor, so only the proposal can meet a formatter.
  await bench.openChat({ 'a.ini': 'kept=1  \r\nx=1\nend=1', 'b.json': '{"a":1}' });
  await bench.ask('Go.');
  await lineOf('modified', 'x=2').click();
  await press('End');
  await bench.page.keyboard.type('0');
  await bench.sees(right()).toContain('x=20');
  await expect.poll(() => bench.page.locator('.tab.dirty').count()).toBe(0);
  await sleep(AUTO_SAVE_MS);
  await press('Control+S');
  await bench.editor.runCommand('View: Close All Editors');
  await expect.poll(() => tabs().count()).toBe(0);
  await bench.button('Open Diff').click();
  await lineOf('modified', 'x=20').click();
  await press('Control+Alt+Enter');
  await expect.poll(() => bench.read('a.ini')).toBe('kept=1  \r\nx=20\nend=1');

  await lineOf('modified', '"a":2').click();
  await bench.titleButton('Reject Hunk').click();
  await bench.sees(right()).toContain('"a":1');
  await bench.titleButton('Accept Edit').click();
  await bench.answered('Done.');
  expect(bench.server.toolResults()[1]).toContain('rejected');
});

test('a round is one review in one tab, which neither a held key nor Accept All runs through', async () => {
  bench.server.script(
    together(
      edit('a.txt', 'one', 'ONE'),
      edit('a.txt', 'three', 'THREE'),
      edit('a.txt', 'five', 'FIVE'),
      edit('b.txt', 'b', 'B'),
      write('c.txt', 'new\n'),
      write('.vscode/tasks.json', '{}\n'),
    ),
    say('Done.'),
  );
  await bench.openChat({ 'a.txt': 'one\ntwo\nthree\nfour\nfive\n', 'b.txt': 'b\n' });
  await bench.ask('Go.');
  await bench.sees(right()).toMatch(/ONE.*THREE.*FIVE/s);
  await bench.sees(tabs()).toBe('a.txt (proposed edit 1 of 4)');
  await bench.editor.screenshot('review-round');
  await lineOf('modified', 'ONE').click();
  await press('Control+Alt+Z');
  await bench.sees(right()).toMatch(/one.*THREE.*FIVE/s);
  await cursorAt(3);
  await expect.poll(() => tabs().count()).toBe(1);

  await lineOf('modified', 'THREE').click();
  await press('Control+Alt+Z');
  await bench.sees(right()).toContain('three');
  await holdAcceptKeyInto('b.txt');
  await expect.poll(() => bench.read('a.txt')).toBe('one\ntwo\nthree\nfour\nFIVE\n');

  await press('Alt+F5');
  await bench.sees(tabs()).toBe('c.txt (new file 3 of 4)');
  await bench.titleButton('Files to Review').click();
  await bench.sees(bench.quickInput).toMatch(/b\.txt\s*\+1 −1/);
  await bench.pick('b.txt');
  await bench.sees(tabs()).toBe('b.txt (proposed edit 2 of 4)');
  expect(bench.read('b.txt')).toBe('b\n');
  await bench.titleButton('Accept All Edits').click();
  await bench.sees(tabs()).toBe('.vscode/tasks.json (new file 4 of 4, guarded file)');
  await bench.sees(bench.toasts).toContain('can run code by itself');
  await bench.editor.screenshot('review-guarded');
  await pause();
  await bench.editor.runCommand('Deckhand: Reject Edit');
  await bench.answered('Done.');
  expect([bench.read('b.txt'), bench.read('c.txt'), bench.exists('.vscode')]).toEqual(['B\n', 'new\n', false]);
  expect(bench.server.toolResults().map((text) => /rejected|differs/.exec(text)?.[0])).toEqual([
    'rejected',
    'rejected',
    undefined,
    undefined,
    undefined,
    'rejected',
  ]);
});

test('a diff opens beside someone who types, and the edit of another chat is shown before it is accepted', async () => {
  let typing = false;
  const onceTyping = async () => {
    while (!typing) await sleep(50);
    return edit('a.txt', 'a', 'A');
  };
  bench.server.script(onceTyping, say('Done.'));
  await bench.openChat({ 'a.txt': 'a\n' });
  await bench.ask('Go.');
  await bench.editor.runCommand('File: New Untitled Text File');
  const mine = bench.page.locator('.monaco-editor[data-uri^=untitled] .view-lines');
  await mine.click();
  await bench.page.keyboard.type('12 34');
  // The chip of a selection shows that Deckhand has had the keys.
  await press('Shift+Home');
  await bench.sees(bench.panel.locator('.chip')).toContain('Untitled');
  await press('End');
  typing = true;
  await bench.sees(right()).toContain('A');
  await bench.page.keyboard.type(' 56');
  await bench.sees(mine).toBe('12 34 56');
  await bench.editor.screenshot('review-beside');
  await bench.editor.runCommand('View: Revert and Close Editor');

  await bench.restart();
  await bench.editor.runCommand('Deckhand: Accept Edit');
  await bench.sees(right()).toContain('A');
  await pause();
  expect(bench.read('a.txt')).toBe('a\n');
  await bench.editor.runCommand('Deckhand: Accept Edit');
  await expect.poll(() => bench.read('a.txt')).toBe('A\n');
  await expect.poll(() => bench.server.requests.length).toBe(2);
});

test('the changes of a chat open in one tab, and a file can be reverted', async () => {
  bench.server.script(
    edit('a.txt', 'first', 'FIRST'),
    together(edit('b.txt', 'second', 'SECOND'), write('made.txt', 'made\n')),
    say('Done.'),
  );
  await bench.openChat({ 'a.txt': 'first\n', 'b.txt': 'second\n' });
  await bench.ask('Go.');
  await bench.sees(right()).toContain('FIRST');
  await bench.editor.runCommand('Deckhand: Accept All Edits in This Chat');
  await bench.answered('Done.');
  await bench.button('Open All Changes').click();
  await bench.sees(bench.page.locator('.multiDiffEditor')).toMatch(/FIRST.*SECOND.*made/s);
  await bench.editor.screenshot('review-changes');
  await bench.editor.runCommand('Deckhand: Show Changes');
  await bench.sees(tabs()).toBe('Deckhand Changes (3 files)');

  const changes = bench.panel.locator('.chat-changes');
  await changes.getByText('Changes', { exact: true }).click();
  await changes.getByRole('button', { name: 'b.txt', exact: true }).click();
  await bench.sees(tabs()).toContain('b.txt (changes of this chat)');
  await bench.button('Revert b.txt').click();
  await expect.poll(() => bench.read('b.txt')).toBe('second\n');
  await bench.sees(changes).not.toContain('b.txt');
  expect(bench.read('a.txt')).toBe('FIRST\n');
});

test('a file that has an editor of its own kind is reviewed as text', async () => {
  const notebook = JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 });
  bench.server.script(edit('logo.svg', 'red', 'blue'), write('made.ipynb', notebook), say('Done.'));
  await bench.openChat({ 'logo.svg': '<svg fill="red"/>\n' });
  await bench.ask('Go.');
  await bench.sees(right()).toContain('blue');
  await bench.titleButton('Accept Edit').click();
  await bench.sees(right()).toContain('nbformat');
  await bench.button('Accept Edit').click();
  await bench.answered('Done.');
  expect([bench.read('logo.svg'), bench.read('made.ipynb')]).toEqual(['<svg fill="blue"/>\n', notebook]);
  await expect.poll(() => tabs().count()).toBe(0);
});

test('ten edits in three files are three cards, also in a stored chat, and any name is accepted with the rest', async () => {
  const names = ['a.txt', 'b.txt', '{id}.txt'];
  const edits = Array.from({ length: 10 }, (_, at) => edit(names[at % 3], `line ${at + 1}.`, `new ${at + 1}`));
  bench.server.script(together(...edits), say('Done.'));
  await bench.openChat(Object.fromEntries(names.map((name) => [name, numbered()])));
  await bench.ask('Go.');
  await bench.sees(right()).toContain('new 10');
  await bench.sees(bench.panel.locator('.review-bar')).toContain('3 files to review');
  expect(await cards().count()).toBe(3);
  await bench.editor.screenshot('review-cards');
  await bench.button('Accept All').click();
  await bench.answered('Done.');
  expect(bench.read('{id}.txt')).toBe(numbered({ 3: 'new 3', 6: 'new 6', 9: 'new 9' }));
  expect(bench.server.toolResults()).toHaveLength(10);
  await bench.editor.reload();
  await bench.sees(cards().locator('.call-summary')).toBe('+4 −4\n+3 −3\n+3 −3');
});

test('the card and the diff show one text, which is what an answer in either is for', async () => {
  bench.server.script(threeEdits('a.txt'), threeEdits('b.txt'), threeEdits('c.txt'), say('Done.'));
  await bench.openChat({ 'a.txt': numbered(), 'b.txt': numbered(), 'c.txt': numbered() });
  await bench.ask('Go.');
  await lineOf('modified', 'BBB').click();
  await press('Control+Alt+Z');
  await bench.sees(cards().locator('tr.added .diff-text')).toBe('AAA\nCCC');
  await cursorAt(26);
  await typeAfter('CCC', '!');
  await bench.editor.screenshot('review-typed');
  await bench.button('Accept Edit').click();
  await bench.sees(tabs()).toBe('b.txt (proposed edit)');
  expect(bench.read('a.txt')).toBe(numbered({ 3: 'AAA', 26: 'CCC!' }));

  await typeAfter('BBB', '?');
  await bench.button('Reject Edit').click();
  await bench.sees(tabs()).toBe('c.txt (proposed edit)');
  await expect.poll(() => bench.input.inputValue()).toMatch(/b\.txt.*\nBBB\?/);
  await bench.input.fill('');

  await typeAfter('AAA', '1');
  await bench.editor.runCommand('Deckhand: Accept All Edits');
  await bench.answered('Done.');
  expect([bench.read('b.txt'), bench.read('c.txt')]).toEqual([numbered(), numbered({ ...THREE, 3: 'AAA1' })]);
  const told = bench.server.toolResults().map((text) => text.match(/rejected|^[+-].*/gm)?.join(' '));
  const rejected = Array(3).fill('rejected');
  expect(told).toEqual([undefined, 'rejected', '-CCC +CCC!', ...rejected, undefined, undefined, '-AAA +AAA1']);
});

test('every way to answer carries what was typed on the card, once', async () => {
  const names = ['a', 'b', 'c', 'd'];
  bench.server.script(together(...names.map((name) => edit(`${name}.txt`, 'x', 'y'))), say('Done.'));
  await bench.openChat(Object.fromEntries(names.map((name) => [`${name}.txt`, 'x\n'])));
  await bench.ask('Go.');
  await bench.sees(tabs()).toContain('a.txt');
  expect(await cards().locator('[aria-expanded=true]').allInnerTexts()).toEqual([expect.stringContaining('a.txt')]);
  for (const index of [1, 2, 3]) await cards().nth(index).locator('.call-toggle').click();
  for (const [index, name] of names.entries()) await reason().nth(index).fill(`About ${name}.`);
  await bench.button('Reject a.txt').click();
  await bench.sees(tabs()).toBe('b.txt (proposed edit 2 of 4)');
  await reason().last().click();
  await pause();
  await press('Control+Shift+Backspace');
  await bench.sees(tabs()).toBe('c.txt (proposed edit 3 of 4)');
  await bench.button('Accept c.txt').click();
  await bench.sees(tabs()).toBe('d.txt (proposed edit 4 of 4)');
  await bench.editor.runCommand('Deckhand: Reject All Edits');
  await bench.answered('Done.');
  expect(bench.server.toolResults()).toEqual(names.map((name) => expect.stringContaining(`About ${name}.`)));
  expect([await bench.input.inputValue(), bench.read('c.txt')]).toEqual(['', 'y\n']);

  bench.server.script(call('exit_plan_mode', { plan: 'Tidy up.' }), say('Going on.'));
  await bench.panel.getByLabel('Permission mode').selectOption('plan');
  await bench.ask('Plan it.');
  await bench.panel.getByLabel('Feedback on the plan').fill('but do not delete the test');
  await bench.button('Approve').click();
  await bench.answered('Going on.');
  expect(bench.server.toolResults().at(-1)).toMatch(/approved.*but do not delete the test/s);
});

test('a formatter runs once, after all edits of a file', async () => {
  bench.server.script(together(edit('a.json', '"a":1', '"a":2'), edit('a.json', '"b":1', '"b":2')), say('Done.'));
  await bench.openChat({ 'a.json': '{"a":1,\n"b":1}\n', 'warm.json': '{"c":1}' });
  // The formatter comes with a language server, which takes a while to start.
  await openByPath(bench, 'warm.json');
  await expect.poll(() => press('Control+S').then(() => bench.read('warm.json'))).toContain('"c": 1');
  await bench.ask('Go.');
  await bench.button('Accept Edit').click();
  await bench.answered('Done.');
  expect(bench.read('a.json')).toMatch(/^\{\n\s+"a": 2,\n\s+"b": 2\n\}/);
  expect(bench.server.toolResults()).toEqual(['Changed a.json.', expect.stringContaining('as by a formatter')]);
});

test('typing in a proposal outlasts a conflict, and an undo', async () => {
  bench.server.script(edit('a.txt', 'line 3.', 'AAA'), edit('b.txt', 'line 3.', 'AAA'), say('Done.'));
  await bench.openChat({ 'a.txt': numbered(), 'b.txt': numbered() });
  await bench.ask('Go.');
  await typeAfter('AAA', ' mine');
  writeFileSync(join(bench.folder, 'a.txt'), numbered({ 3: 'saved' }));
  await bench.button('Accept Edit').click();
  await expect.poll(() => bench.input.inputValue()).toContain('AAA mine');
  await bench.sees(tabs()).toBe('b.txt (proposed edit)');
  await typeAfter('line 6.', ' mine');
  await bench.button('Accept Edit').click();
  await bench.answered('Done.');
  await bench.ask('/undo ');
  await expect.poll(() => bench.read('b.txt')).toBe(numbered({ 6: 'line 6. mine' }));
  expect(bench.read('a.txt')).toBe(numbered({ 3: 'saved' }));
});

test('with the panel closed, the diff of Edit Selection has its buttons in sight, wherever the keyboard is', async () => {
  bench.server.script(edit('a.txt', 'a', 'A'), say('Done.'));
  await bench.openChat({ 'a.txt': 'a\n' });
  await openByPath(bench, 'a.txt');
  await press('Control+Home');
  await press('Shift+End');
  await press('Control+B');
  await expect.poll(() => bench.page.locator('.part.sidebar').isVisible()).toBe(false);
  await bench.editor.runCommand('Deckhand: Edit Selection');
  await bench.type('as context', 'Shout it.');
  await bench.titleButton('Accept Edit').waitFor();
  await bench.sees(tabs()).toContain('a.txt (proposed edit, chat “Shout it.”)');
  await bench.editor.runCommand('View: New Editor Group to the Right');
  const accept = status().getByRole('button', { name: 'Accept Edit' });
  await accept.waitFor();
  await bench.editor.screenshot('review-no-panel');
  await accept.click();
  await expect.poll(() => bench.read('a.txt')).toBe('A\n');
  await expect.poll(() => bench.server.requests.length).toBe(2);
  await bench.open();
});

test('when two chats wait on one file, the diff says whose it is and follows the shown chat', async () => {
  bench.server.script(edit('a.txt', 'one', 'FIRST'), edit('a.txt', 'three', 'SECOND'), say('Done.'), say('Done.'));
  await bench.openChat({ 'a.txt': 'one\ntwo\nthree\n' });
  await bench.ask('Older task.');
  await bench.sees(right()).toContain('FIRST');
  await bench.editor.runCommand('Deckhand: New Chat');
  await expect.poll(() => tabs().count()).toBe(0);
  await bench.chatFocused();
  await bench.ask('Newer task.');
  await bench.sees(right()).toContain('SECOND');
  await bench.sees(tabs()).toBe('a.txt (proposed edit, chat “Newer task.”)');
  await bench.editor.runCommand('Deckhand: Chat History');
  await bench.pick('Older task.');
  await bench.sees(tabs()).toBe('a.txt (proposed edit, chat “Older task.”)');
  await bench.sees(right()).toContain('FIRST');
  await bench.button('Accept Edit').click();
  await bench.answered('Done.');
  expect(bench.read('a.txt')).toBe('FIRST\ntwo\nthree\n');
  await bench.sees(bench.log).toContain('Older task.');
  await bench.editor.runCommand('Deckhand: Stop');
});

test('a reload closes the tabs of a review, also one that was typed in', async () => {
  bench.server.script(edit('a.txt', 'a', 'A'));
  await bench.openChat({ 'a.txt': 'a\n' });
  await bench.ask('Go.');
  await lineOf('modified', 'A').click();
  await bench.page.keyboard.type('typed');
  await bench.sees(right()).toContain('typed');
  await expect.poll(() => bench.page.locator('.tab.dirty').count()).toBe(0);
  // It is on the disk already, since a crash would not wait for it.
  const { home } = bench.editor;
  const stored = () => readdirSync(home, { recursive: true }).filter((name) => /\.unsent.*\.json$/.test(name));
  await expect
    .poll(() =>
      stored()
        .map((name) => readFileSync(join(home, name)))
        .join(),
    )
    .toContain('typed');
  await bench.editor.reload();
  await bench.sees(bench.log).toContain('Go.');
  await expect.poll(() => tabs().count()).toBe(0);
  expect([await bench.modal.count(), bench.read('a.txt')]).toEqual([0, 'a\n']);
  await expect.poll(() => bench.input.inputValue()).toMatch(/^I typed this.*\n.*typed.*\s*$/);
});

/** Repeats the key until it has reached the diff of `name`. It runs in the page, so the test's own pace adds no gaps. */
function holdAcceptKeyInto(name) {
  return bench.page.evaluate(async (name) => {
    const key = { code: 'Enter', keyCode: 13, ctrlKey: true, altKey: true, bubbles: true, cancelable: true };
    for (;;) {
      const target = document.activeElement;
      const isHandled = !target.dispatchEvent(new KeyboardEvent('keydown', key));
      if (isHandled && target.closest('.monaco-editor')?.dataset.uri?.includes(name)) return;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }, name);
}

function notes() {
  return right()
    .locator('span[class*=TextEditorDecorationType]')
    .evaluateAll((spans) => spans.map((span) => getComputedStyle(span, '::after').content).join());
}
