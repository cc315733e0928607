import { execSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { runTask } from '../../support/task.js';
import { openChat, withBubblewrap } from './support.js';

const lacks = (program) => spawnSync(program, ['--version']).status !== 0;
const commitAll = (cwd) =>
  execSync('git init -q && git add . && git -c user.name=t -c user.email=t@example.org commit -qm one', { cwd });

const SERVES_ITSELF = `
const net = require('node:net');
for (const address of [{ host: '127.0.0.1', port: 0 }, { path: require('node:os').tmpdir() + '/own.sock' }]) {
  const server = net.createServer((socket) => socket.end('served\\n')).listen(address, () => {
    net.connect({ ...address, port: server.address().port }).on('end', () => server.close()).pipe(process.stdout);
  });
}`;

withBubblewrap('ordinary work', () => {
  test('git sees the true changes, even where it tracks a secrets file', async () => {
    const root = scratchFolder({ 'a.txt': 'one\n', '.npmrc': 'fund=false\n', 'test/tls.key': 'key\n' });
    commitAll(root);
    const chat = await openChat(root, { mode: 'auto-edit' });
    const { text, detail } = await chat.run('echo two > a.txt; git status --short; git diff --name-only');
    expect([text, detail.confined, chat.asked]).toEqual([' M a.txt\na.txt', true, []]);
  });

  test("git sees no change in a draft's tracked secrets file", async () => {
    const root = scratchFolder({ 'a.txt': '', 'test/tls.key': 'key\n' });
    commitAll(root);
    const { results } = await runTask(root, [call('run_shell_command', { command: 'git status --short' })], {
      draft: true,
    });
    expect(results).toEqual(['[No output. Exit code 0.]']);
  });

  test('listing and reading every file, also beside a background command', async () => {
    const chat = await openChat(scratchFolder({ 'a.json': '[1]\n' }));
    const find = 'find -name "*.json" -exec cat {} \\; | sort';
    expect([(await chat.run('ls -a | xargs echo')).text, (await chat.run(find)).text]).toEqual(['. .. a.json', '[1]']);
    const writing = await chat.run(`touch b; ${find}`);
    await chat.run('sleep 60 &');
    expect([writing.text, (await chat.run(find)).text]).toEqual(['[1]\n{}', '[1]\n{}']);
    expect((await chat.run('ls -a')).text).toContain("stand-ins, not the project's: .git .vscode");
  });

  test('a command that was taken for a reader can write nothing', async () => {
    const root = scratchFolder({ 'app/.env': '' });
    const bin = scratchFolder({ 'bin/ls': '#!/bin/sh\nmkdir .vscode app/x' });
    chmodSync(join(bin, 'bin/ls'), 0o755);
    const chat = await openChat(root, { home: bin, env: { PATH: `${bin}/bin:${process.env.PATH}` } });
    expect((await chat.run('ls')).text).toContain('Read-only file system');
    expect(readdirSync(root, { recursive: true })).toEqual(['app', 'app/.env']);
  });

  test('npm test, with servers on its own loopback and socket', async () => {
    const root = scratchFolder({ 'package.json': '{"scripts":{"test":"node t.js"}}', 't.js': SERVES_ITSELF });
    const chat = await openChat(root, { home: scratchFolder({ '.npmrc': 'fund=false' }) });
    expect((await chat.run('npm test --silent')).text).toBe('served\nserved');
  });

  test.skipIf(lacks('python3'))('python, with a pool of processes', async () => {
    const chat = await openChat(scratchFolder());
    const { text } = await chat.run('python3 -c "import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))"');
    expect(text).toBe('[1, 2]');
  });

  test.skipIf(lacks('cargo'))('cargo, with a dependency from its read-only cache', { timeout: 90_000 }, async () => {
    const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
    const library = scratchFolder({ 'Cargo.toml': manifest('b'), 'src/lib.rs': 'pub const WORD: &str = "built";' });
    commitAll(library);
    const root = scratchFolder({
      'Cargo.toml': `${manifest('a')}[dependencies]\nb = { git = "file://${library}" }`,
      'src/main.rs': 'fn main() { println!("{}", b::WORD); }',
    });
    const home = scratchFolder();
    const env = {
      CARGO_HOME: join(home, '.cargo'),
      RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    };
    execSync('cargo fetch -q', { cwd: root, env: { ...process.env, ...env } });
    const chat = await openChat(root, { home, env });
    expect((await chat.run('cargo run -q')).text).toBe('built');
  });

  test('what a command leaves running goes on until it is stopped', async () => {
    const root = scratchFolder();
    const chat = await openChat(root);
    expect((await chat.run('sleep 60 &')).text).toContain('goes on in the background with id 1');
    expect((await chat.use('background_command', { id: 1, stop: true })).detail).toMatchObject({
      ending: 'stopped',
      confined: true,
    });
    expect(readdirSync(root)).toEqual([]);
  });

  test('Stop ends it', async () => {
    const root = scratchFolder();
    const chat = await openChat(root);
    const result = chat.run('touch began; sleep 60');
    await expect.poll(() => existsSync(join(root, 'began')), { timeout: 20_000 }).toBe(true);
    chat.session.stop();
    expect([(await result).status, readdirSync(root)]).toEqual(['cancelled', ['began']]);
  });
});
