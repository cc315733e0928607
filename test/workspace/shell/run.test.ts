import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runShellCommandTool } from '../../../src/tools/run-shell-command.js';
import { scratchFolder } from '../../support/scratch.js';
import { openWorkspace } from './support.js';

function session(files = {}, env = {}) {
  const folder = scratchFolder(files);
  const { use, ...rest } = openWorkspace([folder], env);
  return { folder, ...rest, run: (command, more, context) => use(runShellCommandTool, { command, ...more }, context) };
}

test('output and errors keep their order, also when written by path', async () => {
  const { text, status } = await session().run('echo 1; echo 2 >&2; echo 3 >/dev/stderr; echo 4 >/dev/stdout; echo 5');
  expect({ text, status }).toEqual({ text: '1\n2\n3\n4\n5', status: undefined });
});

test.each([
  ['echo no; exit 3', 3],
  ['kill -KILL $$', 137],
  ['if then', 2],
  ['--version', 127],
])('%s is an error with its exit code', async (command, exitCode) => {
  const result = await session().run(command);
  expect(result).toMatchObject({ status: 'error', detail: { exitCode, ending: 'exited' } });
  expect(result.text).toContain(`Exit code ${exitCode}.`);
});

test('nothing waits for a keyboard, pager or editor', async () => {
  const { run } = session({ a: '' }, { GIT_EDITOR: 'sleep 600 #', GIT_CONFIG_GLOBAL: '/dev/null' });
  expect((await run('read x; echo done')).text).toBe('done');
  expect((await run('read x </dev/tty')).status).toBe('error');
  await run('git init -q && git config user.name Test && git config user.email test@example.com && git add a');
  expect((await run('git commit')).text).toContain('empty commit message');
  expect((await run('git commit -qm first && git --paginate log --format=%s')).text).toBe('first');
});

test('a thousand quick commands lose no output', { timeout: 120_000 }, async () => {
  const { run, shell } = session();
  for (let count = 0; count < 1000; count++) expect((await run(`echo ${count}`)).text).toBe(String(count));
  expect(shell.held.size).toBe(0);
});

test('commands that run at once do not mix their output', async () => {
  const { run } = session();
  const names = Array.from({ length: 20 }, (_, index) => `n${index}`);
  expect(await Promise.all(names.map(async (name) => (await run(`echo ${name}`)).text))).toEqual(names);
});

test('long output is cut between lines and saved whole, privately', async () => {
  const { run, shell } = session();
  const { text, detail } = await run('seq 100000');
  const [, head, line, file, tail] = /^(.*)\n\[\d+ characters left out from line (\d+)\..* in (\S+)\]\n(.*)$/s.exec(
    text,
  );
  const all = Array.from({ length: 100_000 }, (_, index) => String(index + 1));
  expect(head.split('\n')).toEqual(all.slice(0, Number(line)));
  expect(tail.split('\n')).toEqual(all.slice(-tail.split('\n').length));
  expect(text.length).toBeLessThan(16_300);
  expect(detail.output).toBe(text);
  expect(readFileSync(file, 'utf8')).toBe(`${all.join('\n')}\n`);
  expect([statSync(shell.outputFolder).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600]);
});

test.each(['yes', "yes | tr -d '\\n'"])('a flood from %s keeps its end, and the file is capped', async (source) => {
  const { run, shell } = session();
  const { text } = await run(`echo start; ${source} | head -c 40000000; echo; echo end`);
  expect(text).toMatch(/^start\n.*The first 16 MiB.*\nend$/s);
  expect(text.length).toBeLessThan(16_300);
  const [file] = readdirSync(shell.outputFolder);
  expect(statSync(join(shell.outputFolder, file)).size / 2 ** 20).toSatisfy((size) => size > 15.9 && size <= 16);
});

test('output that cannot be saved still gives head and tail', async () => {
  const { run, shell } = session();
  writeFileSync(shell.outputFolder, 'in the way');
  expect((await run('seq 100000')).text).toMatch(/^1\n.*could not be saved.*\n100000$/s);
});

test('a character split across writes stays whole, and no cut splits one', async () => {
  const { run } = session({ faces: `a${'😀'.repeat(30_000)}b` });
  expect((await run("printf '\\xe2\\x82'; sleep 0.1; printf '\\xac'")).text).toBe('€');
  expect((await run('cat faces')).text).toMatch(/^a😀+\n\[.*\]\n😀+b$/u);
});

test("the user's PATH holds, whatever the login shell, and Electron's switch does not leak", async () => {
  const PATH = `/first/on/path:${process.env.PATH}`;
  const { run, shell } = session({}, { PATH, SHELL: '/usr/bin/fish', ELECTRON_RUN_AS_NODE: '1' });
  expect((await run('[[ -n $BASH ]] && echo "$PATH[$ELECTRON_RUN_AS_NODE]"')).text).toBe(`${PATH}[]`);
  expect(await shell.describe()).toMatch(/^bash/);
});

test('no start-up file is read, not even over SSH', async () => {
  const env = { HOME: scratchFolder({ '.bashrc': 'echo started' }), SSH_CLIENT: '127.0.0.1 50000 22', SHLVL: '0' };
  expect((await session({}, env).run('echo ran; true')).text).toBe('ran');
});

test('a file named bash that cannot be run is passed over', async () => {
  const { run } = session({}, { PATH: `${scratchFolder({ bash: '' })}:${process.env.PATH}` });
  expect((await run('echo ran')).text).toBe('ran');
});

test('the effect names the real directory, where the command runs', async () => {
  const { folder, prepare, run } = session({ 'é [id]/a': '' });
  symlinkSync('é [id]', join(folder, 'link'));
  const directory = join(folder, 'é [id]');
  const { effects } = await prepare(runShellCommandTool, { command: 'pwd', directory: 'link' });
  expect(effects).toEqual([{ kind: 'command', command: 'pwd', directory }]);
  expect((await run('pwd', { directory: 'link' })).text).toBe(directory);
});

test('a command that cannot start says why, and the next one runs', async () => {
  const { run } = session({ file: '' });
  await expect(run('pwd', { directory: 'missing' })).rejects.toThrow('missing is not a directory');
  await expect(run('pwd', { directory: 'file' })).rejects.toThrow('file is not a directory');
  await expect(run(`echo ${'x'.repeat(3_000_000)}`)).rejects.toThrow('too long');
  await expect(run(' ')).rejects.toThrow('command is empty');
  await expect(openWorkspace([]).use(runShellCommandTool, { command: 'pwd' })).rejects.toThrow('No folder is open');
  expect((await run('true')).text).toBe('[No output. Exit code 0.]');
});

test('Stop keeps the output so far, which was shown as a terminal would', async () => {
  const stop = new AbortController();
  const showOutput = (output) => output === '100%' && stop.abort();
  const result = await session().run("printf '5%%\\r100%%'; sleep 600", {}, { signal: stop.signal, showOutput });
  expect(result).toEqual({
    text: '100%\n[Stopped.]',
    status: 'cancelled',
    detail: { kind: 'command', output: '100%', exitCode: null, ending: 'stopped' },
  });
});
