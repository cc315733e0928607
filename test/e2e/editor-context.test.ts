import { execFileSync } from 'node:child_process';
import { linkSync, lstatSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import iconv from 'iconv-lite';
import { afterAll, expect, test, vi } from 'vitest';
import { call, say, together } from '../support/model-server.js';
import { writeFiles } from '../support/scratch.js';
import { openByPath } from './support/open-by-path.js';
import { useWorkbench } from './support/workbench.js';

// The git that the settings name notes how it is called.
const gitFolder = mkdtempSync(join(tmpdir(), 'deckhand-git-'));
writeFileSync(join(gitFolder, 'git'), '#!/bin/sh\necho "$@" >> "$0.log"\nexec git "$@"\n', { mode: 0o755 });
afterAll(() => rmSync(gitFolder, { recursive: true }));

const bench = useWorkbench({
  extensions: [join(import.meta.dirname, 'extensions/save-spoiler')],
  settings: {
    'deckhand.permissionMode': 'auto-edit',
    'typescript.disableAutomaticTypeAcquisition': true,
    'git.path': join(gitFolder, 'git'),
    'git.autoRepositoryDetection': false,
    'git.decorations.enabled': false,
    'workbench.editor.enablePreview': false,
    'editor.quickSuggestions': { other: 'off' },
    'terminal.integrated.defaultProfile.linux': 'bash',
    'terminal.integrated.gpuAcceleration': 'off',
    '[javascriptreact]': { 'editor.formatOnSave': true },
    '[perl]': { 'editor.formatOnSave': true },
    '[lua]': { 'files.encoding': 'cp950' },
    '[ini]': { 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 50 },
  },
});

const MATH = 'export function add(a: number, b: number): number {\n  return a + b;\n}\n';
const PROJECT = {
  'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, lib: ['es5'], types: [] }, include: ['*.ts'] }),
  'math.ts': MATH,
  'cart.ts': "import { add } from './math';\n\nexport const total = add(1, 2);\n",
  'legacy.ts': "export const old: number = 'old fault';\nexport const fine = 1;\n",
  'mixed.ts': "import { add } from './math';\r\nexport const two = add(1, 1);\n",
  'broken.json': '{\n  "a": 1\n  "b": 2,\n  "c": 3,\n  "d": 4\n}\n',
  'notes.txt': 'Call add to sum.\n',
  '.env': 'MODE=plain-words\n',
};
const SLOW = { timeout: 120_000 };
vi.setConfig({ testTimeout: 360_000 });

const edit = (file_path, old_string, new_string) => call('edit', { file_path, old_string, new_string });
const navigate = (action, file_path, symbol) => call('code_navigate', { action, file_path, symbol });
const userTexts = () => bench.server.requests.at(-1).messages.flatMap((m) => (m.role === 'user' ? [m.content] : []));
const errorNotes = () => userTexts().filter((text) => text.includes('new errors'));
const tabs = () => bench.page.locator('.tabs-container .tab .label-name').allInnerTexts();
const bytes = (name) => readFileSync(join(bench.folder, name));
const lines = (name) => bench.page.locator(`.monaco-editor[data-uri$="${name}"] .view-lines`);
const open = (name) => openByPath(bench, name);
const chips = () => bench.panel.locator('.chip');

let turns = 0;
/** Runs a turn whose model takes these steps and then answers. */
async function turn(steps, send = () => bench.ask('Go on.')) {
  const answer = `Answer ${++turns}.`;
  bench.server.script(...steps, say(answer));
  await send();
  await bench.log.getByText(answer).waitFor(SLOW);
  await bench.answered(answer);
}

/** A model that goes on working until it is told of errors, however slow the machine. */
function workUntilTold(answer) {
  let round = 0;
  const step = async () => {
    if (errorNotes().length > 0) return say(answer);
    await sleep(250 * round);
    bench.server.script(step);
    writeFiles(bench.folder, { 'round.txt': `Round ${++round}` });
    return call('read_file', { file_path: 'round.txt', limit: round });
  };
  return step;
}

async function typeAtEnd(name, text) {
  await lines(name).click();
  await bench.page.keyboard.press('Control+End');
  await bench.page.keyboard.type(text);
}

/** In one piece, or the list for its first letters could change under the click. */
async function offered(query, name) {
  await bench.input.focus();
  await bench.page.keyboard.insertText(`@${query}`);
  const option = bench.panel.getByRole('option', { name }).first();
  await option.waitFor();
  return option;
}

async function mention(query, name) {
  await (await offered(query, name)).click();
}

test('a cold TypeScript server finds references, and a rename reaches every file', async () => {
  await bench.openChat(PROJECT);
  await turn(
    [
      navigate('references', 'math.ts', 'add'),
      together(
        navigate('definition', 'cart.ts', 'add'),
        navigate('hover', 'cart.ts', 'total'),
        navigate('symbols', 'math.ts'),
        navigate('symbols', undefined, 'total'),
        navigate('definition', 'notes.txt', 'add'),
      ),
      call('rename_symbol', { file_path: 'math.ts', symbol: 'add', new_name: 'sum' }),
    ],
    async () => {
      await bench.panel.getByLabel('Permission mode').selectOption('default');
      await bench.ask('Rename add.');
      await bench.button('Accept All').waitFor(SLOW);
      await bench.diff.first().waitFor();
      await bench.editor.screenshot('knowledge-rename');
      expect(bench.read('math.ts')).toBe(MATH);
      writeFiles(bench.folder, { 'math.ts': `${MATH}// Written meanwhile.\n` });
      await bench.button('Accept All').click();
    },
  );
  const [references, definition, hover, outline, found, plain, renamed] = bench.server.toolResults();
  expect(references).toContain('cart.ts\n1:import { add }');
  expect(references).toContain('2:export const two = add(1, 1);');
  expect(definition).toBe(`math.ts\n1:${MATH.split('\n')[0]}`);
  expect(hover).toContain('const total: number');
  expect(outline).toBe('1-3 function add');
  expect(found).toMatch(/^cart\.ts:3 \w+ total/);
  expect(plain).toContain('no language server');
  expect(renamed).toContain('still occurs in notes.txt.');
  expect(bench.read('math.ts')).toBe(`${MATH.replace('add', 'sum')}// Written meanwhile.\n`);
  for (const name of ['cart.ts', 'mixed.ts']) {
    expect(bench.read(name)).toBe(PROJECT[name].replaceAll('add', 'sum'));
  }
  expect(errorNotes()).toEqual([]);
  await expect.poll(tabs).toEqual([]);
});

test('a rename finds the files that import a symbol without a project file, and guesses at no namesake', async () => {
  const shapes = 'export class A {\n  size() {}\n}\nexport class B {\n  size() {}\n}\n';
  const user = "import { B } from './shapes.js';\nnew B().size();\n";
  await bench.openChat({ 'loose/shapes.js': shapes, 'loose/user.js': user });
  await bench.editor.reload();
  await bench.panel.getByLabel('Permission mode').selectOption('auto-edit');
  const rename = (symbol) => call('rename_symbol', { file_path: 'loose/shapes.js', symbol, new_name: 'area' });
  await turn([rename('size'), rename('B.size')]);
  expect(bench.server.toolResults()[0]).toContain('declared on lines 2, 5');
  expect(bench.read('loose/user.js')).toBe(user.replace('size', 'area'));
  expect(bench.read('loose/shapes.js')).toMatch(/size[\s\S]*area/);
  await expect.poll(tabs).toEqual([]);
});

test('only the errors that an edit introduced go back, from a cold server too', async () => {
  await bench.openChat(PROJECT);
  await bench.editor.reload();
  await bench.input.waitFor();
  bench.server.script(
    edit('legacy.ts', 'export const old', 'export const fresh: string = 7;\n\nexport const old'),
    workUntilTold('Told.'),
  );
  await bench.ask('Add fresh.');
  await bench.log.getByText('Told.').waitFor(SLOW);
  await bench.answered('Told.');
  expect(errorNotes()).toEqual([
    "<note>The editor reports new errors after your edits:\nlegacy.ts:1: Type 'number' is not assignable to type 'string'. (ts 2322)</note>",
  ]);

  // It breaks a file that is open. The user's own mistake there is not the model's.
  await bench.restart();
  await open('cart.ts');
  await typeAtEnd('cart.ts', 'typo;');
  bench.server.script(edit('math.ts', 'b: number', 'b: number, c: number'), workUntilTold('Told again.'));
  await bench.ask('Add c.');
  await bench.answered('Told again.');
  expect(errorNotes()).toEqual([expect.stringMatching(/edits:\ncart\.ts:3: Expected 3 arguments[^\n]*$/)]);
  await bench.editor.runCommand('File: Revert File');
});

test('a checker that publishes only for tabs earns one more round, and no tab opens where none is needed', async () => {
  // Its server is started first, as it has only 20 s to answer for the file that it has never seen.
  await bench.openChat({ ...PROJECT, 'first.json': '{,}', 'plain.txt': 'a\n' });
  await open('first.json');
  await bench.page.locator('.squiggly-error').first().waitFor(SLOW);
  await bench.restart();
  await open('notes.txt');
  await turn([edit('broken.json', '"d": 4', '"d": oops'), say('Done.'), edit('broken.json', '"c": 3', '"c": ')]);
  expect(errorNotes()[0]).toMatch(/edits:\nbroken\.json:5: [^\n]*$/);
  await expect.poll(tabs).toEqual(['notes.txt']);

  // A file is waited for only while it has a tab.
  let midTurn = [];
  await turn([
    together(edit('plain.txt', 'a', 'b'), edit('legacy.ts', 'fine = 1', 'fine = 2')),
    navigate('symbols', 'legacy.ts'),
    async () => {
      midTurn = await tabs();
      return call('read_file', { file_path: 'plain.txt' });
    },
  ]);
  expect(midTurn).toEqual(['notes.txt']);
});

test('edits of open files change no other byte, and Ctrl+Z takes them back', async () => {
  const encoded = (n) => ({
    'bom.txt': Buffer.from(`\ufeffcafé\nn=${n}\n`),
    'wide.txt': Buffer.from(`\ufeffcafé\r\nn=${n}\r\n`, 'utf16le'),
    'latin.txt': Buffer.from(`caf\xe9\nn=${n}\n`, 'latin1'),
  });
  const names = Object.keys(encoded(1));
  await bench.openChat({ ...PROJECT, ...encoded(1), 'ends.txt': 'a\r\nb\r\nc\n', 'shut.txt': 'one\n' });
  symlinkSync('shut.txt', join(bench.folder, 'link.txt'));
  for (const name of ['ends.txt', ...names]) await open(name);
  await turn([
    together(...names.map((file_path) => call('read_file', { file_path }))),
    together(
      edit('ends.txt', 'a\nb', 'a\nx\nb'),
      edit('link.txt', 'one', 'two'),
      ...names.map((name) => edit(name, 'n=1', 'n=2')),
    ),
  ]);
  expect(bench.server.toolResults().slice(0, 3)).toEqual(names.map(() => 'café\nn=1'));
  for (const name of names) expect(bytes(name)).toEqual(encoded(2)[name]);
  expect([bench.read('ends.txt'), bench.read('shut.txt')]).toEqual(['a\r\nx\r\nb\r\nc\n', 'two\n']);
  expect(lstatSync(join(bench.folder, 'link.txt')).isSymbolicLink()).toBe(true);
  await expect.poll(tabs).toEqual(['ends.txt', ...names]);
  await bench.sees(lines('latin.txt')).toContain('n=2');

  await open('shut.txt');
  await bench.page.keyboard.press('Control+z');
  await bench.sees(lines('shut.txt')).toContain('one');
  await bench.editor.runCommand('File: Revert File');

  await bench.ask('/undo');
  await expect.poll(() => names.map(bytes)).toEqual(Object.values(encoded(1)));
  await expect.poll(() => [bench.read('ends.txt'), bench.read('shut.txt')]).toEqual(['a\r\nb\r\nc\n', 'one\n']);
});

test("the editor's save loses no other save, changes no other name of a file, and keeps to a stated encoding", async () => {
  const big5 = (text) => Buffer.from(iconv.encode(text, 'big5'));
  await bench.openChat({
    'race.pl': 'ours\nand\ntheirs\n',
    'linked.txt': 'one\n',
    'typed.txt': 'one\n',
    'short.lua': big5('-- 設定\nn=1\n'),
    'plain.txt': 'n=1\n',
    '.editorconfig': '[plain.txt]\ncharset = latin1\n',
  });
  for (const name of ['linked', 'typed'])
    linkSync(join(bench.folder, `${name}.txt`), join(bench.folder, `${name}.kept`));
  for (const name of ['race.pl', 'linked.txt', 'short.lua', 'plain.txt', 'typed.txt']) await open(name);
  await typeAtEnd('typed.txt', 'mine');
  await turn([
    together(
      edit('race.pl', 'ours', 'OURS'),
      edit('linked.txt', 'one', 'two'),
      edit('typed.txt', 'one', 'two'),
      edit('short.lua', 'n=1', '密碼'),
      edit('plain.txt', 'n=1', 'é'),
    ),
  ]);
  await bench.editor.runCommand('File: Save All Files');
  await expect.poll(() => bench.read('typed.txt')).toBe('two\nmine');
  const names = ['race.pl', 'linked.txt', 'linked.kept', 'typed.kept'];
  expect(names.map((name) => bench.read(name))).toEqual(['OURS\nand\nTHEIRS\n', 'two\n', 'one\n', 'one\n']);
  expect([bytes('short.lua'), bytes('plain.txt')]).toEqual([big5('-- 設定\n密碼\n'), Buffer.from('é\n', 'latin1')]);
});

test('typing is read, searched, kept and not saved, and a formatter is reported', async () => {
  await bench.openChat({ ...PROJECT, 'draft.txt': 'first\nsecond\n', 'auto.ini': 'a=1\n', 'view.jsx': 'let a = 1;\n' });
  await open('draft.txt');
  await typeAtEnd('draft.txt', 'typed words');
  await turn([
    together(call('read_file', { file_path: 'draft.txt' }), call('grep_search', { pattern: 'typed \\w+$' })),
    edit('draft.txt', 'first', 'FIRST'),
  ]);
  expect(bench.server.toolResults().slice(0, 2)).toEqual(['first\nsecond\ntyped words', 'draft.txt\n3:typed words']);
  await bench.sees(lines('draft.txt')).toMatch(/FIRST[\s\S]*typed words/);
  expect(bench.read('draft.txt')).toBe('first\nsecond\n');
  await bench.ask('/undo');
  await bench.sees(lines('draft.txt')).toMatch(/first[\s\S]*typed words/);
  expect(bench.read('draft.txt')).toBe('first\nsecond\n');
  await bench.editor.runCommand('File: Revert File');

  await open('auto.ini');
  await turn([
    edit('auto.ini', 'a=1', 'a=2'),
    navigate('symbols', 'view.jsx'),
    edit('view.jsx', 'a = 1', 'a=[1,2]'),
    edit('view.jsx', '[1, 2]', '[1, 3]'),
  ]);
  expect(bench.server.toolResults().at(-2)).toMatch(/formatter[\s\S]*\+let a = \[1, 2\];/);
  expect([bench.read('auto.ini'), bench.read('view.jsx')]).toEqual(['a=2\n', 'let a = [1, 3];\n']);
});

test('chips, mentions, the quick fix and the menus attach what they name, and no secret', async () => {
  await bench.openChat({ ...PROJECT, 'lib/util.txt': 'useful\n' });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: bench.folder });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Start'],
  ])
    git(...args);
  writeFiles(bench.folder, { '.env': 'MODE=other-words\n', 'notes.txt': 'A new note.\n' });

  await open('legacy.ts');
  await bench.page.locator('.squiggly-error').first().waitFor(SLOW);
  await bench.page.keyboard.press('F8');
  await bench.page.locator('.marker-widget').waitFor();
  await bench.page.keyboard.press('Escape');
  // The light bulb's own search for fixes cancels one that the key has started.
  await vi.waitFor(async () => {
    await bench.page.keyboard.press('Control+.');
    await bench.page.locator('.action-widget').getByText('Fix with Deckhand').waitFor({ timeout: 10_000 });
  }, 60_000);
  await bench.editor.screenshot('knowledge-quick-fix');
  await turn([], async () => {
    const row = await bench.page.locator('.action-widget').getByText('Fix with Deckhand').boundingBox();
    await bench.page.mouse.move(row.x + 5, row.y + 5, { steps: 3 });
    await bench.page.mouse.click(row.x + 5, row.y + 5);
  });
  expect(userTexts().at(-1)).toMatch(/^Fix this problem\.[\s\S]*legacy\.ts:1: Type 'string'[\s\S]*old fault/);

  await bench.editor.runCommand('Terminal: Create New Terminal');
  await bench.page.locator('.terminal-command-decoration').first().waitFor();
  // VS Code can drop output that comes together with the start of its command, so that waits for the mentions.
  const command = 'until [ -e go ]; do sleep 0.1; done; echo $((6 * 7))-done';
  await bench.page.keyboard.type(`${command}\n`);
  await mention('term', 'Terminal');
  await mention('diff', 'Git diff');
  await mention('prob', 'Problems');
  await mention('util', 'util.txt');
  await mention('lib', /^lib/);
  await mention('.env', '.env');
  const symbol = await offered('fine', 'fine');
  await bench.editor.screenshot('knowledge-mentions');
  await symbol.click();
  writeFiles(bench.folder, { go: '' });
  await bench.page
    .locator('.terminal-command-decoration.success, .codicon-terminal-decoration-success')
    .first()
    .waitFor();
  await turn([], () => bench.input.press('Enter'));
  const sent = userTexts().at(-1);
  expect(sent).toContain('"legacy.ts">\n(The user has this file open.)');
  expect(sent).toContain(`$ ${command}\n42-done\n[Exit code 0.]`);
  expect(readFileSync(join(gitFolder, 'git.log'), 'utf8')).toContain('diff --no-ext-diff');
  for (const text of ['+A new note.', 'Errors:\nlegacy.ts:1', '">\nuseful', '"lib/">\nlib/util.txt', 'fine = 1']) {
    expect(sent).toContain(text);
  }

  await open('.env');
  await bench.page.keyboard.press('Control+a');
  await bench.sees(chips()).toContain('.env:1');
  await turn([]);
  expect(JSON.stringify(bench.server.requests)).not.toMatch(/plain-words|other-words/);

  await open('math.ts');
  await bench.page.keyboard.press('Control+a');
  await bench.page.keyboard.press('Shift+F10');
  await bench.page.getByRole('menuitem', { name: 'Deckhand' }).hover();
  await bench.page.getByRole('menuitem', { name: 'Edit Selection' }).waitFor();
  await bench.editor.screenshot('knowledge-menu');
  await turn([], () => bench.page.getByRole('menuitem', { name: 'Explain' }).click({ delay: 150 }));
  expect(userTexts().at(-1)).toContain(`Explain this code.\n\n<attachment name="math.ts:1-3">\n${MATH}`);

  await lines('math.ts').click();
  await bench.page.keyboard.press('Control+Home');
  await bench.page.keyboard.press('Shift+End');
  await bench.editor.runCommand('Deckhand: Add to Chat');
  await bench.chatFocused();
  await bench.page.getByRole('tab', { name: /^Explorer/ }).click();
  await bench.page.getByRole('treeitem', { name: 'cart.ts', exact: true }).click({ button: 'right' });
  await bench.page.getByRole('menuitem', { name: 'Add to Deckhand Chat' }).click({ delay: 300 });
  await bench.sees(chips()).toMatch(/math\.ts:1[\s\S]*cart\.ts/);
  await turn([]);
  expect(userTexts().at(-1)).toContain(PROJECT['cart.ts']);

  bench.server.script(say('Edited.'));
  await bench.editor.runCommand('Deckhand: Edit Selection');
  await bench.type('math.ts:1', 'Shorten it.');
  await bench.sees(bench.toasts).toContain('Edited.');
  expect(userTexts().at(-1)).toMatch(/^Shorten it\.\s+<attachment name="math\.ts:1">\nexport function add/);
});

test('a new file is checked, and a save that fails is told and loses nothing', async () => {
  await bench.openChat({ ...PROJECT, 'run.bat': 'echo one\n' });
  await open('run.bat');
  const content = "import { add } from './math';\nexport const text: string = add(1, 2);\n";
  bench.server.script(
    call('write_file', { file_path: 'made.ts', content }),
    navigate('symbols', 'made.ts'),
    workUntilTold('Told of it.'),
  );
  await bench.ask('Make a file.');
  await bench.answered('Told of it.');
  expect(errorNotes()).toEqual([expect.stringMatching(/edits:\nmade\.ts:2: [^\n]*$/)]);

  await turn([edit('run.bat', 'one', 'two')]);
  expect(bench.server.toolResults().at(-1)).toContain('could not be saved');
  expect(bench.read('run.bat')).toBe('echo one\nrem Written meanwhile\n');
  await bench.sees(lines('run.bat')).toContain('echo two');
});
