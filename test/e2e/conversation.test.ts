import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { call, refuse, say, together } from '../support/model-server.js';
import { pasteInto } from '../webview/support/paste.js';
import { withBubblewrap } from '../workspace/sandbox/support.js';
import { useWorkbench } from './support/workbench.js';

const bench = useWorkbench({ settings: { 'deckhand.permissionMode': 'yolo' } });
const edit = (file_path, old_string, new_string) => call('edit', { file_path, old_string, new_string });
const shell = (command) => call('run_shell_command', { command });
const untilFile = (name) => shell(`until [ -e ${name} ]; do sleep 0.05; done`);
const said = () =>
  bench.server.requests
    .at(-1)
    .messages.filter(({ role }) => role === 'user')
    .map(({ content }) => content);
const historyRow = (text) => bench.quickInput.locator('.monaco-list-row', { hasText: text });

function unsentImages() {
  const files = readdirSync(join(bench.editor.home, 'sessions'), { recursive: true });
  return files.filter((path) => /\.unsent[\\/][\da-f]+$/.test(path));
}

async function useHistory(text, action) {
  await historyRow(text).hover();
  await historyRow(text).getByRole('button', { name: action }).click();
}

test('a message sent while an edit waits is queued, is no yes, and reaches the model at the next round', async () => {
  bench.server.script(edit('a.txt', 'one', 'two'), say('Noted.'));
  await bench.openChat({ 'a.txt': 'one\n' });
  await bench.panel.getByLabel('Permission mode').selectOption('default');
  await bench.ask('Change it.');
  await bench.button('Reject Edit').waitFor();
  await bench.ask('Never mind this one.');
  await bench.button('Take Back').click();
  await expect.poll(() => bench.input.inputValue()).toBe('Never mind this one.');
  await bench.ask('yes');
  await bench.sees(bench.panel.getByLabel('Queued')).toContain('yes');
  await bench.editor.screenshot('queued');
  await bench.button('Reject Edit').click();
  await bench.answered('Noted.');
  expect([bench.read('a.txt'), said()]).toEqual(['one\n', ['Change it.', 'yes']]);
});

test("Undo previews, takes back edits and commands but not the user's work, and can be redone", async () => {
  bench.server.script(
    edit('b.txt', 'one', 'ONE'),
    shell('rm ignored.log && echo made > made.txt'),
    say('Changed.'),
    say('I see.'),
  );
  await bench.openChat({ 'b.txt': 'one\ntwo\nthree\n', 'ignored.log': 'precious', '.gitignore': '*.log\n' });
  await bench.ask('Change things.');
  await bench.answered('Changed.');
  writeFileSync(join(bench.folder, 'b.txt'), 'ONE\ntwo\nmine\n');

  await bench.button('Undo').click();
  await bench.sees(bench.panel.getByLabel('Undo preview')).toMatch(/b\.txt.*ignored\.log.*made\.txt/s);
  expect(bench.exists('made.txt')).toBe(true);
  await bench.editor.screenshot('undo-preview');
  await bench.button('Undo Changes').click();
  await bench.button('Redo').waitFor();
  expect([bench.read('b.txt'), bench.read('ignored.log'), bench.exists('made.txt')]).toEqual([
    'one\ntwo\nmine\n',
    'precious',
    false,
  ]);

  await bench.ask('/redo');
  await bench.button('Undo').waitFor();
  expect([bench.read('b.txt'), bench.exists('made.txt')]).toEqual(['ONE\ntwo\nmine\n', true]);
  await bench.ask('What happened?');
  await bench.answered('I see.');
  expect(said().join()).toMatch(/undid|undone/i);
});

test('undo leaves what is uncertain until the user has seen and chosen it, and says what it cannot do', async () => {
  bench.server.script(
    edit('d.txt', 'one', 'ONE'),
    shell('echo built > report.txt; until [ -e theirs.md ]; do sleep 0.05; done'),
    shell('gzip data.csv'),
    say('Changed.'),
  );
  await bench.openChat({ 'd.txt': 'one\n', 'data.csv': 'x'.repeat(24e6) });
  await bench.ask('Change things.');
  await vi.waitUntil(() => bench.exists('report.txt'), 60_000);
  writeFileSync(join(bench.folder, 'theirs.md'), 'Saved by another program.\n');
  await bench.answered('Changed.');
  await bench.sees(bench.panel.locator('.turn-changes')).toMatch(/not by it.*theirs\.md.*too large.*data\.csv/s);
  await bench.button('Undo').click();
  await bench.sees(bench.panel.getByLabel('Uncertain changes')).toMatch(/report\.txt.*Saved by another program/s);
  await bench.editor.screenshot('undo-uncertain');
  await bench.button('Cancel').click();

  await bench.ask('/undo');
  await bench.sees(bench.panel.locator('.notice').last()).toMatch(/uncertain: report\.txt, theirs\.md/);
  await bench.editor.screenshot('undo-left');
  const there = () => ['report.txt', 'theirs.md', 'data.csv.gz'].map((name) => bench.exists(name));
  expect([bench.read('d.txt'), ...there()]).toEqual(['one\n', true, true, true]);
  await bench.button('Undo').click();
  await bench.button('Undo All').click();
  await expect.poll(there).toEqual([false, false, true]);
});

test('an earlier message can be edited, with its files undone, and a failed turn retried', async () => {
  bench.server.script(
    say('Hello.'),
    edit('c.txt', 'one', 'two'),
    say('Edited.'),
    refuse(400, { message: 'Not today' }),
    say('Left alone.'),
  );
  await bench.openChat({ 'c.txt': 'one\n' });
  await bench.ask('Hi.');
  await bench.answered('Hello.');
  await bench.ask('Edit c.');
  await bench.answered('Edited.');

  await bench.panel.getByRole('article', { name: 'You' }).last().hover();
  await bench.button('Edit Prompt').last().click();
  await bench.panel.getByLabel('Edited prompt').fill('Leave c.');
  await bench.panel.locator('.prompt-editor').getByRole('checkbox').check();
  await bench.panel.getByLabel('Edited prompt').press('Enter');
  await bench.answered('Not today');
  await bench.button('Retry').click();
  await bench.answered('Left alone.');
  expect([bench.read('c.txt'), said()]).toEqual(['one\n', ['Hi.', 'Leave c.']]);
  await bench.sees(bench.log).not.toContain('Edited.');

  await bench.input.press('ArrowUp');
  await expect.poll(() => bench.input.inputValue()).toBe('Leave c.');
  await bench.input.fill('');
});

test('a reload keeps a pasted image and an edited prompt, and puts a typed reason into the input', async () => {
  bench.server.script(say('Hello.'), edit('e.txt', 'one', 'two'), say('A picture.'));
  await bench.openChat({ 'e.txt': 'one\n' });
  await bench.panel.getByLabel('Permission mode').selectOption('default');
  await bench.ask('Hi.');
  await bench.answered('Hello.');
  await bench.panel.getByRole('article', { name: 'You' }).hover();
  await bench.button('Edit Prompt').click();
  await bench.panel.getByLabel('Edited prompt').fill('Hi there.');
  await bench.ask('Edit e.');
  await bench.diff.waitFor();
  await bench.panel.getByLabel('Reason for rejecting').fill('Not like that.');
  await pasteInto(bench.input, ['image/png', 40, 40]);
  await expect.poll(unsentImages).toHaveLength(1);

  await bench.editor.reload();
  await expect.poll(() => bench.input.inputValue()).toBe('Not like that.');
  expect(await bench.panel.getByLabel('Edited prompt').inputValue()).toBe('Hi there.');
  await bench.editor.screenshot('after-reload');
  await bench.button('Cancel').click();
  await bench.input.press('Enter');
  await bench.answered('A picture.');
  expect(JSON.stringify(said())).toMatch(/Not like that\..*data:image\/png/);
  await expect.poll(unsentImages).toEqual([]);
});

test('a link is handed to VS Code with the escapes in its query as they are', async () => {
  const url = 'https://docs.test/search?q=a%26b%2Bc';
  bench.server.script(say(`See [the list](${url}).`));
  await bench.openChat({});
  await bench.ask('Where?');
  await bench.answered('the list');
  await bench.log.getByRole('link').click();
  await bench.sees(bench.modal).toContain(url);
  await bench.answerModal('Cancel');
});

test('slash commands: help, one from a file, and compact', async () => {
  bench.server.script(say('Reviewed.'), say('THE SUMMARY'), say('Going on.'));
  await bench.openChat({ '.deckhand/commands/review.md': 'Review $ARGUMENTS with care.' });
  await bench.ask('/help');
  await bench.sees(bench.panel.locator('.aside')).toMatch(/\/compact.*\/review.*\/init/s);
  await bench.ask('/review a.txt');
  await bench.answered('Reviewed.');
  expect(said()).toEqual(['Review a.txt with care.']);
  await bench.ask('/compact');
  await bench.answered('Conversation summarised');
  await bench.ask('/usr/bin is a path.');
  await bench.answered('Going on.');
  expect(said()).toEqual([expect.stringContaining('THE SUMMARY'), '/usr/bin is a path.']);
});

test('a subagent is nested in its card, to-dos are a list, and a path is a link', async () => {
  const todos = [
    { content: 'Find it', status: 'completed' },
    { content: 'Explain it', status: 'in_progress' },
  ];
  bench.server.script(
    together(
      call('todo_write', { todos }),
      call('agent', { description: 'Look around', prompt: 'Find it.', subagent_type: 'explore' }),
    ),
    call('grep_search', { pattern: 'needle' }),
    say('It is in d.txt.'),
    say('See `d.txt:2` for it.'),
  );
  await bench.openChat({ 'd.txt': 'hay\nneedle\n' });
  await bench.ask('Where?');
  await bench.answered('for it.');
  expect(bench.server.requests[2].messages.at(-1).content).toContain('needle');
  await bench.sees(bench.panel.locator('main')).toContain('Explain it');
  await bench.card('agent').locator('.call-toggle').first().click();
  await bench.card('agent').locator('.call[data-tool=grep_search]').waitFor();
  await bench.log.getByText('d.txt:2').click();
  await bench.sees(bench.page.locator('.statusbar')).toContain('Ln 2');
  await bench.editor.screenshot('subagent');

  await bench.page.locator('.monaco-editor.focused').waitFor();
  await bench.page.keyboard.press('Control+Alt+;');
  await expect
    .poll(() => bench.input.evaluate((input) => document.hasFocus() && document.activeElement === input))
    .toBe(true);
  // VS Code learns of the panel's focus through the extension host, a moment later.
  const pressAndLook = async () => {
    await bench.page.keyboard.press('Control+Alt+;');
    await bench.page.locator('.monaco-editor.focused').waitFor({ timeout: 3000 });
  };
  await vi.waitFor(pressAndLook, { timeout: 30_000 });
});

test('a chat goes on out of sight, says when it ends, and the history finds, renames, exports and deletes', async () => {
  bench.server.script(untilFile('go'), say('The walrus is found.'), say('From the command line.'));
  await bench.openChat({});
  await bench.ask('Slow task.');
  await bench.panel.locator('.call[data-state=running]').waitFor();
  await bench.editor.runCommand('Deckhand: New Chat');
  await bench.sees(bench.panel.locator('main')).not.toContain('Slow task.');
  writeFileSync(join(bench.folder, 'go'), '');
  await bench.sees(bench.toasts).toContain('finished: Slow task.');

  const env = { ...process.env, ...bench.server.env, DECKHAND_HOME: bench.editor.home };
  const cli = promisify(execFile)(process.execPath, [resolve('dist/cli.js'), 'Terminal task.'], {
    cwd: bench.folder,
    env,
  });
  cli.child.stdin.end();
  await cli;

  await bench.editor.runCommand('Deckhand: Chat History');
  await historyRow('Terminal task.').waitFor();
  await bench.editor.screenshot('history');
  await useHistory('Slow task.', 'Rename');
  await bench.type('Rename Chat', 'Arctic');
  await historyRow('Arctic').waitFor();
  await bench.quickInput.locator('input[type=text]').fill('walrus');
  await historyRow('Terminal task.').waitFor({ state: 'hidden' });
  await useHistory('Arctic', 'Export as Markdown');
  await bench.sees(bench.page.locator('.editor-instance .view-lines')).toMatch(/# Arctic.*walrus/s);
  await bench.editor.runCommand('View: Revert and Close Editor');

  await bench.editor.runCommand('Deckhand: Chat History');
  await useHistory('Arctic', 'Delete');
  await bench.answerModal('Delete');
  await historyRow('Terminal task.').waitFor();
  expect(await historyRow('Arctic').count()).toBe(0);
  await historyRow('Terminal task.').click();
  await bench.answered('From the command line.');
});

test("a project's MCP server starts only once the user agrees, and then its tools work", async () => {
  const everything = resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js');
  const args = ['-c', `touch started; exec "${process.execPath}" "${everything}" stdio`];
  bench.server.script(call('mcp__demo__echo', { message: 'ahoy' }), say('Echoed.'));
  await bench.openChat({ '.mcp.json': JSON.stringify({ mcpServers: { demo: { command: 'sh', args } } }) });
  await bench.ask('Use it.');
  await bench.sees(bench.modal).toContain('touch started');
  expect(bench.exists('started')).toBe(false);
  await bench.editor.screenshot('mcp-consent');
  await bench.answerModal('Allow');
  await bench.answered('Echoed.');
  expect(bench.server.toolResults()).toEqual(['Echo: ahoy']);
});

withBubblewrap('in the sandbox', () => {
  test("a dev server's card opens it in the browser", async () => {
    const serve = `http.createServer((_, response) => response.end("My app")).listen(0, () => fs.mkdirSync("/tmp/up"))`;
    bench.server.script(shell(`node -e '${serve}' & until [ -e /tmp/up ]; do sleep 0.05; done`), say('It runs.'));
    await bench.openChat({});
    await bench.panel.getByLabel('Sandbox', { exact: true }).click();
    await bench.ask('Start it.');
    await bench.answered('It runs.');
    await bench.editor.screenshot('dev-server');
    const opened = bench.page.context().waitForEvent('page');
    const link = bench.card('run_shell_command').getByRole('button', { name: 'Open http://127.0.0.1:' });
    const url = new URL((await link.innerText()).replace('Open ', ''));
    await link.click();
    const tab = await opened;
    // The editor of the tests has its proxy off, so the page itself is fetched from here.
    await tab.waitForURL(`**/proxy/${url.port}/`);
    expect(await (await fetch(url)).text()).toBe('My app');
    await tab.close();
  });
});
