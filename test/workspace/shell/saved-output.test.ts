import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, together } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { runTask } from '../../support/task.js';

const run = (root, command, env) =>
  runTask(root, [call('run_shell_command', { command })], { permissionMode: 'yolo', env });

test.each([
  ['too old', { days: 31, size: 1 }],
  ['too much', { days: 2, size: 2 ** 28 }],
])("other chats' output goes when it is %s, the oldest first", async (_, { days, size }) => {
  const names = ['0000000a.log', '0000000b.log', 'notes.txt'];
  const home = scratchFolder(Object.fromEntries(names.map((name) => [`output/other/${name}`, 'x'])));
  for (const name of names.slice(1)) {
    const [path, time] = [join(home, 'output/other', name), Date.now() / 1000 - days * 86_400];
    truncateSync(path, size);
    utimesSync(path, time, time);
  }
  const { results } = await run(scratchFolder(), 'seq 20000', { DECKHAND_HOME: home });
  expect(results[0]).toContain('The whole output is in');
  expect(readdirSync(join(home, 'output/other'))).toEqual(['0000000a.log', 'notes.txt']);
});

test('old output and its folder go though no more is saved', async () => {
  const home = scratchFolder({ 'output/other/0000000a.log': 'x' });
  utimesSync(join(home, 'output/other/0000000a.log'), 0, 0);
  await run(scratchFolder(), 'true', { DECKHAND_HOME: home });
  expect(readdirSync(join(home, 'output'))).toEqual([]);
});

/** Runs a command with long output, then the calls that `looks` makes for its file. Gives all that the model got. */
async function lookAtSaved(files, command, looks) {
  const savedFile = ({ messages }) => / is in (\S+)\]/.exec(messages.at(-1).content)[1];
  const steps = [call('run_shell_command', { command }), (_, request) => together(...looks(savedFile(request)))];
  return (await runTask(scratchFolder(files), steps)).results;
}

test.each([
  ['a long token', `eyJ${'Qz7x'.repeat(200)}`],
  ['a password with marks', 'Qz7x(Qz7x,Qz7x);Qz7x<Qz7x'],
])('no cut of output, a read or a search shows a part of %s', async (_, secret) => {
  const across = (column) => `${'word '.repeat(Math.max(2, (column - secret.length / 2) / 5))}${secret} `;
  const lines = [
    across(5000),
    across(2000) + 'word '.repeat(9000),
    across(300),
    `${secret} ${'word '.repeat((11_000 - secret.length / 2) / 5)}`,
  ];
  const results = await lookAtSaved({ '.env': `KEY=${secret}`, log: lines.join('\n') }, 'cat log', (path) => [
    call('read_file', { file_path: path }),
    call('read_file', { file_path: 'log', offset: 1 }),
    call('grep_search', { path: 'log', pattern: '^word' }),
    call('grep_search', { path: 'log', pattern: 'x word' }),
  ]);
  expect(results).toEqual(results.map(() => expect.stringContaining('word word')));
  expect(results[1]).toContain('[secret hidden]');
  expect(results.join()).not.toContain('Qz7x');
});

test("a secrets file's past values stay hidden where its diff is seen without the header", async () => {
  const diffOf = (name, lines) => `diff --git a/${name} b/${name}\nindex 1..2 100644\n@@ -1 +1 @@\n${lines}`;
  const secrets = `${'-PORT=3000\n'.repeat(2000)}-BLOB=${'a'.repeat(200_000)} Qz7x\n-TOKEN=Qz7x-0123456789\n`;
  const log = `${diffOf('a.js', '+first\n')}${diffOf('app/.env', secrets)}commit 1\n\n    Message\n${diffOf('b.js', '+last')}`;
  const results = await lookAtSaved({ log }, 'cat log', (path) => [
    call('read_file', { file_path: path, offset: 2008 }),
    call('grep_search', { path, pattern: 'qz7x|first' }),
  ]);
  for (const result of results.slice(0, 2)) expect(result).toMatch(/\n? {4}Message\n.*\+last$/s);
  expect(results[2]).toMatch(/\n4:\+first$/);
  expect(results.join()).not.toContain('Qz7x');
});

test('a secret with spaces shows neither across a cut nor in the saved file', async () => {
  const secret = 'Qz7x horse battery Qz7x';
  const log = `${'word '.repeat(998)}${secret} ${'word '.repeat(9000)}`;
  const { results } = await run(scratchFolder({ '.env': `PASSWORD="${secret}"`, log }), 'cat log');
  const saved = readFileSync(/ is in (\S+)\]/.exec(results[0])[1], 'utf8');
  expect(results[0]).not.toContain('Qz7x');
  expect(saved).toBe(log.replace(secret, '[secret hidden]'));
});

test.each([
  ['a secret', 'key Qz7x-0123', '456789-Qz7x, and Q', /^key\n.*\n\[secret hidden\], and Q$/],
  ["a secrets file's diff", 'diff --git a/.env b/.env\n@@ -1 +1 @@\n', '-TOKEN=Qz7x-old-value\n', /\n-\*+$/],
])('%s stays hidden across two reads of a background command', async (_, first, second, shown) => {
  const root = scratchFolder({ '.env': 'KEY=Qz7x-0123456789-Qz7x', first, second });
  const command = 'cat first; until [ -e go ]; do sleep 0.05; done; cat second';
  const { results } = await runTask(root, [
    call('run_shell_command', { command, is_background: true }),
    call('write_file', { file_path: 'go', content: '' }),
    call('background_command', { id: 1, wait: 20_000 }),
  ]);
  expect(`${results[0]}\n${results[2]}`).toMatch(shown);
  expect(results.join()).not.toContain('Qz7x');
});

test('binary output brings the model no control codes, and hides no text around it', async () => {
  const root = scratchFolder({ data: createHash('shake256', { outputLength: 500_000 }).digest() });
  const { results } = await run(root, "echo first; cat data; printf '\\n\\n\\033[31mlast\\033[0m'");
  expect(results[0]).toMatch(/^first\n.*\nlast$/s);
  expect(results[0]).not.toMatch(/[^\P{Cc}\t\n]/u);
});
