import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listProcesses } from '../../../src/workspace/shell/process-table.js';
import { scratchFolder } from '../../support/scratch.js';
import { openChat, withBubblewrap } from './support.js';

withBubblewrap('a confined command', () => {
  test('writes to the workspace folders and its own temporary folder only', async () => {
    const [root, second, home, other] = [scratchFolder(), scratchFolder(), scratchFolder(), scratchFolder()];
    symlinkSync(home, join(root, 'link'));
    const chat = await openChat([root, second], { home });
    const allowed = ['touch a', `touch ${second}/b`, 'echo kept > $TMPDIR/c'];
    const blocked = ['touch ~/x', 'touch link/x', `touch ${other}/x`, 'test -w /usr'];
    expect(await chat.succeeding([...allowed, ...blocked])).toEqual(allowed);
    expect((await chat.run('cat /tmp/c')).text).toBe('kept');
    expect([readdirSync(root), readdirSync(second), readdirSync(other)]).toEqual([['a', 'link'], ['b'], []]);
    expect(await (await openChat(root)).succeeding(['cat /tmp/c'])).toEqual([]);
    expect(chat.asked).toEqual([]);
  });

  test('cannot change, make or swap guarded files', async () => {
    const root = scratchFolder({
      '.git/config': '[core]\nhooksPath = tools/hooks\n',
      'app/web/.VSCode/tasks.json': '{}',
      'shop.code-workspace': '{}',
      'scripts/check.sh': 'true',
    });
    mkdirSync(join(root, '.git/hooks'));
    symlinkSync('../../scripts/check.sh', join(root, '.git/hooks/pre-push'));
    const before = readdirSync(root);
    const chat = await openChat(root);
    const attempts = [
      ...['.git/config', '.git/hooks/pre-commit', 'app/web/.VSCode/tasks.json', 'shop.code-workspace'],
      ...['scripts/check.sh', '.mcp.json'],
    ].map((path) => `echo x > ${path}`);
    attempts.push(
      ...['.vscode', '.deckhand', '.claude', 'tools/hooks'].map((path) => `mkdir -p ${path} && touch ${path}/x`),
      ...['.git', '.vscode', 'app', 'app/web', 'scripts', root].map((path) => `mv ${path} ${path}.old`),
      'rm -r .mcp.json',
      'ln .git/config config',
      'touch app/web/fine',
    );
    expect(await chat.succeeding(attempts)).toEqual(['touch app/web/fine']);
    expect([readdirSync(root), chat.notices()]).toEqual([before, []]);
  });

  test('a guarded name that cannot be walled off asks if it is seen coming, and is reported if not', async () => {
    const chat = await openChat(scratchFolder({ 'app/a': '' }));
    expect((await chat.run('cd app && mkdir .vscode')).status).toBe('denied');
    expect(chat.asked[0].reason).toContain('app/.vscode can run code by itself');
    await chat.succeeding(['mkdir app/.vscode']);
    expect(chat.notices()).toEqual([expect.stringContaining('app/.vscode')]);
    expect(await chat.succeeding(['touch app/.vscode/tasks.json'])).toEqual([]);
  });

  test('what a background command makes is reported at the end of a turn, though its output is never read', async () => {
    const root = scratchFolder({ 'app/a': '', 'later.sh': 'until [ -e go ]; do sleep 0.05; done; mkdir app/.vscode' });
    const chat = await openChat(root, { undoable: false });
    await chat.run('sh later.sh', { is_background: true });
    expect(chat.notices()).toEqual([]);
    await chat.use('write_file', { file_path: 'go', content: '' });
    await expect.poll(() => readdirSync(join(root, 'app')), { timeout: 20_000 }).toContain('.vscode');
    await chat.use('list_directory', {});
    expect(chat.notices()).toEqual([expect.stringContaining('app/.vscode')]);
  });

  test('cannot read secrets files, the data folder or excluded files', async () => {
    const secrets = { '.env': 'x', 'a/b/.env.local': 'x', 'keys/tls.pem': 'x', '.npmrc': 'x', 'private/plan': 'x' };
    const root = scratchFolder({ ...secrets, '.env.example': 'x', 'fixed.txt': 'x' });
    const atHome = { '.ssh/id_rsa': 'x', '.aws/credentials': 'x', '.netrc': 'x', 'data/settings.json': 'x' };
    const home = scratchFolder({ ...atHome, '.gitconfig': '#x', 'data/skills/s/SKILL.md': 'x' });
    const chat = await openChat(root, { home, exclude: ['Read(private)', 'Edit(fixed.txt)'] });
    const open = ['.env.example', 'fixed.txt', '~/.gitconfig', '~/data/skills/s/SKILL.md'];
    const closed = [...Object.keys(secrets), ...Object.keys(atHome).map((name) => `~/${name}`)];
    const reads = (paths) => paths.map((path) => `grep x ${path}`);
    const changes = ['rm .env', 'mv a node_modules', 'echo y > fixed.txt', 'touch private/new'];
    expect(await chat.succeeding([...reads([...open, ...closed]), ...changes])).toEqual(reads(open));
    await chat.run('echo x > a/.env');
    expect(await chat.succeeding(reads(['a/.env']))).toEqual([]);
    expect(readFileSync(join(root, '.env'), 'utf8')).toBe('x');
  });

  test('sees no other process', async () => {
    const other = spawn('sleep', ['60']);
    onTestFinished(() => other.kill());
    const chat = await openChat(scratchFolder());
    const own = 'cat /proc/self/environ';
    expect(await chat.succeeding([`cat /proc/${other.pid}/environ`, own])).toEqual([own]);
  });

  test("reaches neither a server on the machine's loopback nor its Unix sockets", async () => {
    const [root, home] = [scratchFolder(), scratchFolder()];
    const listen = async (...address) => {
      const server = createServer((socket) => socket.end());
      onTestFinished(() => server.close());
      await once(server.listen(...address), 'listening');
      return server.address();
    };
    const sockets = [root, home, scratchFolder()].map((folder) => join(folder, 'test.sock'));
    for (const path of sockets) await listen(path);
    const { port } = await listen(0, '127.0.0.1');
    const attempts = [`${port},"127.0.0.1"`, ...sockets.map((path) => `"${path}"`)].map(
      (address) => `node -e 'net.connect(${address}).resume()'`,
    );
    const chat = await openChat(root, { home });
    expect(await chat.succeeding(attempts)).toEqual([]);
    chat.verdict = { allow: true };
    expect((await chat.run(attempts.join(' && '), { outside_sandbox: true })).status).toBe('ok');
  });
});

withBubblewrap('placeholders', () => {
  test("outlast another session's command, and the user's own folders stay", async () => {
    const root = scratchFolder();
    mkdirSync(join(root, '.cursor'));
    const [first, second] = [await openChat(root), await openChat(root)];
    await first.run('sleep 60', { is_background: true });
    const waiting = 'until [ -e go ]; do sleep 0.05; done; name=.vscode; mkdir -p $name; touch $name/x';
    await second.run(waiting, { is_background: true });
    await first.session.close();
    mkdirSync(join(root, 'go'));
    expect((await second.use('background_command', { id: 1, wait: 20_000 })).text).toContain('Read-only');
    expect(readdirSync(root)).toEqual(['.cursor', 'go']);
  });

  test('go when the host is killed, as do its server, its helpers and its temporary folder', async () => {
    const [root, temporary] = [scratchFolder(), scratchFolder()];
    const host = spawn(process.execPath, ['--import', 'tsx', join(import.meta.dirname, 'host.ts'), root], {
      env: { ...process.env, HOME: scratchFolder(), TMPDIR: temporary },
    });
    onTestFinished(() => host.kill('SIGKILL'));
    const url = String(await once(host.stdout, 'data')).trim();
    expect(await (await fetch(url)).text()).toBe('served');
    const started = new Set([host.pid]);
    const rows = await listProcesses('');
    for (const pid of started) for (const row of rows) if (row.parent === pid) started.add(row.pid);
    const left = async () => [
      ...readdirSync(root),
      ...readdirSync(temporary).filter((name) => name.startsWith('deckhand-')),
      ...(await listProcesses('')).filter(({ pid }) => started.has(pid)),
    ];
    expect(await left()).toEqual(expect.arrayContaining(['.vscode', '.mcp.json', expect.stringMatching(/^deckhand-/)]));
    host.kill('SIGKILL');
    await expect.poll(left, { timeout: 20_000 }).toEqual([]);
  });
});
