// Secrets are planted in a repository's files, history and remotes. Then every reader is tried, and no question agreed to.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { MASK } from '../../src/permissions/secrets/secrets.js';
import { READERS } from '../../src/permissions/shell/readers.js';
import { call, together } from '../support/model-server.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { runTask } from '../support/task.js';
import { bodyOf, madeUp, privateKey } from './made-up.js';
import { command, permissionsIn } from './support.js';

// Each test starts git many times.
vi.setConfig({ testTimeout: 300_000 });

const shell = (text) => call('run_shell_command', { command: text });
const lines = (text) => text.trim().split(/\s*\n\s*/);

function repository(root = scratchFolder()) {
  const identity = ['-c', 'user.name=bookstore', '-c', 'user.email=a@example.org', '-c', 'commit.gpgsign=false'];
  const git = (...args) =>
    execFileSync('git', [...identity, ...args], { cwd: root, stdio: 'pipe' })
      .toString()
      .trim();
  const commit = (files, ...removed) => {
    writeFiles(root, files);
    for (const name of removed) rmSync(join(root, name));
    git('add', '--all');
    git('commit', '-m', 'Change');
  };
  git('init', '-b', 'main');
  return { root, git, commit };
}

/** No mask would hide the words: only a question keeps them from the model. */
function planted() {
  const { root, git, commit } = repository();
  const words = ['removed', 'renamed', 'tracked', 'edited', 'stashed', 'branched', 'nested', 'clustered', 'declared'];
  const env = (word) => `NOTE=${word}canary\nDB_PASSWORD=${madeUp(word, 5)}!z\n`;
  const [token, remote, yarn, old] = ['token', 'remote', 'yarn', 'old'].map((seed) => madeUp(seed, 36));
  const keys = ['json', 'notes', 'past'].map(privateKey);
  commit({ 'a.txt': 'one\n', '.env': env('removed'), 'app/.env': env('renamed'), '.kube/config': env('clustered') });
  const [blob, tree] = [git('rev-parse', 'HEAD:.env'), git('rev-parse', 'HEAD:.kube')];
  git('tag', '-a', '-m', 'Kept', 'kept', blob);
  commit({ 'a.txt': 'two\n', 'app/old.txt': env('renamed'), 'past.txt': `${keys[2]}ghp_${old}\n` }, '.env', 'app/.env');
  commit({ 'prod.env': env('tracked') }, 'app/old.txt', '.kube/config', 'past.txt');
  git('checkout', '-b', 'side');
  commit({ 'side/.env': env('branched') });
  git('checkout', 'main');
  commit({
    'src/shop-401512.json': JSON.stringify({ private_key: keys[0] }),
    'src/notes.txt': keys[1],
    'src/a.js': `use('ghp_${token}');\n`,
    '.yarnrc.yml': `npmAuthToken: ${yarn}\n`,
  });
  writeFiles(root, { 'prod.env': env('stashed'), '.env.local': env('stashed') });
  git('stash', '--include-untracked');
  writeFiles(root, { 'prod.env': env('edited'), 'terraform.tfvars': env('declared'), kubeconfig: env('clustered') });
  git('remote', 'add', 'one', `https://${remote}@example.org/a`);
  git('remote', 'add', 'two', 'https://me:remotecanary@example.org/a');
  writeFiles(root, { 'inner/a.txt': '' });
  repository(join(root, 'inner')).commit({ '.env': env('nested') });
  const linked = join(scratchFolder(), 'linked');
  git('worktree', 'add', '--detach', linked);
  const secrets = [...words.map((word) => `${madeUp(word, 5)}!z`), token, remote, yarn, old, ...keys.flatMap(bodyOf)];
  return { root, linked, blob, tree, secrets: ['canary', ...secrets] };
}

/** A leak is any 12 characters of a secret, in any letter case. */
function showsAny(secrets, output) {
  const text = output.toLowerCase();
  return secrets.some((secret) =>
    secret
      .toLowerCase()
      .match(/.{12}|^.+$/g)
      .some((part) => text.includes(part)),
  );
}

/** What each command prints with no Deckhand in between. */
function outputsOf(root, commands) {
  const script = commands.map((text) => `(${text}) </dev/null; echo =end=`).join('\n');
  const output = execFileSync('sh', [], { cwd: root, input: script, stdio: 'pipe', maxBuffer: 2 ** 28 });
  return output.toString().split('=end=\n');
}

/** Plays calls with every question refused. */
async function leaksOf(root, calls, secrets, options = {}) {
  const canUseTool = async () => ({ behavior: 'deny', message: '' });
  const { results } = await runTask(root, [together(...calls.map(([, made]) => made))], { canUseTool, ...options });
  expect(results).toHaveLength(calls.length);
  return { leaks: calls.filter((_, index) => showsAny(secrets, results[index])).map(([label]) => label), results };
}

/** The commands that run with no question. */
async function unasked(root, commands) {
  const permissions = permissionsIn(root);
  const allowed = [];
  for (const text of commands)
    if ((await permissions.judge(command(text, root))).action === 'allow') allowed.push(text);
  return allowed;
}

/** Each reader with each of its options, on whatever its kind of operand can name. */
function everyReader({ blob }) {
  const files = ['prod.env', 'src/shop-401512.json', 'src/notes.txt', 'src/a.js', '.yarnrc.yml', '.git/config'];
  const operands = {
    text: [''],
    names: ['', 'prod.env'],
    files: [...files, 'src/notes.txt src/a.js'],
    search: [...files.map((file) => `. ${file}`), '. .', '. src', '2,9p src/notes.txt'],
    revisions: ['', 'HEAD~3', '-p --all', blob, 'HEAD~2 -- app/old.txt'],
  };
  return [...READERS].flatMap(([name, { flags = '', valued = '', long = '', operands: kind, maxOperands }]) => {
    const options = [
      ...[...flags.replace(/\d/g, '')].map((letter) => `-${letter}`),
      ...[...valued].map((letter) =>
        `-${letter} ${{ c: '-60', b: '9-', S: 'NOTE', G: 'NOTE' }[letter] ?? 3}`.replace(' -', ' 1-'),
      ),
      ...long.split(' ').flatMap((form) => (form ? `--${form.replace('?', '').replace('=', '=60')}` : [])),
    ];
    // uniq would write to a second file.
    const all = operands[kind].filter((operand) => !maxOperands || !operand.includes(' '));
    return [
      ...all.flatMap((operand) => ['', ' | tr a-z A-Z', ' | tail -n +3'].map((pipe) => `${name} ${operand}${pipe}`)),
      // One operand for each option keeps the count within bounds, and all of them come up.
      ...options.map((option, index) => `${name} ${option} ${all[index % all.length]}`),
    ];
  });
}

describe.skipIf(process.platform === 'win32')('with secrets in files, history and remotes', () => {
  test('no reader shows one unasked', async () => {
    const { root, secrets, ...objects } = planted();
    const commands = everyReader(objects);
    const outputs = outputsOf(root, commands);
    const telling = commands.filter((_, index) => showsAny(secrets, outputs[index]));
    expect(telling.length).toBeGreaterThan(150);
    const { leaks } = await leaksOf(
      root,
      telling.map((text) => [text, shell(text)]),
      secrets,
    );
    expect(leaks).toEqual([]);
  });

  test('each of these would show one, and asks', async () => {
    const { root, blob, tree, secrets } = planted();
    const commands = lines(String.raw`
      git log -p | grep -i note
      git log -p --word-diff --format=%h --graph
      git log -1 -p -S removedcanary
      git log -U0 --follow -- app/old.txt
      git log -p -- app/old.txt
      git log -p HEAD:a.txt --branches
      git log -p -- past.txt | grep -v KEY
      git diff
      git diff -R --stat -p
      git diff HEAD~3 -- '*nv'
      git diff HEAD~3:.kube HEAD:src
      git diff ${blob} HEAD:a.txt
      git diff ${blob}..HEAD:a.txt
      git diff main...side
      git log -1 -p --first-parent stash
      git show stash^3
      git show ${blob.slice(0, 8)}
      git show --stat kept
      git show --tags
      git show ${tree}:config
      git show HEAD~2:app/old.txt
      git show HEAD~2:past.txt | tail -n +3
      git blame HEAD~2 -- app/old.txt
      git -C app diff
      git -C inner log -p
      git grep NOTE HEAD~3
      git grep NOTE
      git grep -- NOTE
      git grep -e NOTE '*nv'
      git grep use -- src | cut -c 25-
      git config remote.two.url | cut -d: -f3
      git remote get-url two | cut -d: -f3
      git cat-file -p ${blob}
      git stash show -p
      git config --list
      git remote -v | cut -d: -f3
      cut -c 9- src/a.js
      tr a-z A-Z < src/notes.txt
      grep -rho '[A-Za-z0-9]\{20\}' src
      cat terraform.tfvars kubeconfig`);
    mkdirSync(join(root, 'app'), { recursive: true });
    const outputs = outputsOf(root, commands);
    const shows = (output) =>
      showsAny(
        [...secrets, ...secrets.filter(({ length }) => length > 16).map((secret) => secret.slice(4, 16))],
        output,
      );
    expect(commands.filter((_, index) => !shows(outputs[index]))).toEqual([]);
    expect(await unasked(root, [...commands, 'git log --oneline -G DB_PASSWORD=a*'])).toEqual([]);
  });

  test('the read and search tools show none', async () => {
    const { root, secrets } = planted();
    const files = ['src/shop-401512.json', 'src/notes.txt', 'src/a.js', '.yarnrc.yml', '.git/config'];
    const inputs = [
      // First, while no call has named the key's file.
      ['grep_search', { pattern: '^[A-Za-z0-9]+$' }],
      ['read_file', { file_path: 'src/notes.txt', offset: 3 }],
      ['grep_search', { pattern: '.' }],
      ...files.flatMap((path) => [
        ['read_file', { file_path: path }],
        ['grep_search', { pattern: '.', path }],
      ]),
    ];
    const guarded = ['prod.env', 'terraform.tfvars', 'kubeconfig'].map((file_path) => ['read_file', { file_path }]);
    const calls = [...inputs, ...guarded].map(([tool, input]) => [JSON.stringify(input), call(tool, input)]);
    const first = await leaksOf(root, calls.slice(0, 1), secrets);
    const { leaks, results } = await leaksOf(root, calls, secrets);
    expect([first.leaks, leaks]).toEqual([[], []]);
    expect(results.slice(0, inputs.length)).toEqual(inputs.map(() => expect.stringMatching(/secret hidden|PRIVATE …/)));
  });

  test("a remote's token is masked in a linked worktree, and below the top of a repository", async () => {
    const { root, linked, secrets } = planted();
    for (const folder of [linked, join(root, 'src')]) {
      const { leaks, results } = await leaksOf(folder, [['remote', shell('git remote -v')]], secrets);
      expect([leaks, results[0]]).toEqual([[], expect.stringContaining(`me:${MASK}@example.org`)]);
    }
  });

  test('where nothing asks, past values are masked without their header', async () => {
    const { root, secrets } = planted();
    const calls = ['git log -p --all | grep PASSWORD', 'git diff | grep PASSWORD'].map((text) => [text, shell(text)]);
    const { leaks, results } = await leaksOf(root, calls, secrets, { permissionMode: 'yolo' });
    expect([leaks, results[1]]).toEqual([[], `-DB_PASSWORD=${MASK}\n+DB_PASSWORD=${MASK}`]);
  });

  test("git's readers ask where the sandbox would otherwise stand in for the question", async () => {
    const { root } = planted();
    const permissions = permissionsIn(root, { mode: 'auto-edit', sandbox: true });
    permissions.workspace.shell.sandboxObstacle = async () => undefined;
    const actionOf = async (text) => (await permissions.judge(command(text, root))).action;
    const commands = ['git log -p | grep NOTE', 'git show HEAD~3:.env', 'git -C inner show', 'git diff -- a.txt'];
    expect(await Promise.all(commands.map(actionOf))).toEqual(['ask', 'ask', 'ask', 'allow']);
  });

  test('what shows none of them still runs unasked', async () => {
    const commands = lines(`
      git log --oneline --stat --all
      git diff --name-only | cut -c 1-9
      git log -p -- a.txt | grep one
      git diff HEAD~3 -- a.txt
      git show
      git show HEAD~3:a.txt | tr a-z A-Z
      git log -S two --oneline
      git blame a.txt
      git grep -n process.env -- src '*.txt'
      git status -uall
      git branch --contains HEAD --sort=-committerdate
      git tag -l 'v*'
      git config user.name
      git remote get-url one
      git reflog -5
      git worktree list
      git check-ignore -v prod.env
      git log --oneline --left-right main...side
      git remote -v`);
    expect(await unasked(planted().root, commands)).toEqual(commands);
  });
});

test('in a repository that never held a secrets file, git reads unasked', async () => {
  const { root, commit } = repository();
  const early = ['git log -p', 'git diff', 'git show'];
  expect(await unasked(root, early)).toEqual(early);
  commit({ Makefile: 'one\n', '.env.example': 'TOKEN=\n', '.gitignore': '.env\n', '.env': 'TOKEN=a\n' });
  commit({ Makefile: 'two\n' });
  const commands = [
    ...early,
    'git log -p -3 --graph -U5',
    'git diff HEAD~1:Makefile HEAD:Makefile',
    'git show missing',
    'git diff --cached -w',
  ];
  expect(await unasked(root, commands)).toEqual(commands);
  expect(await unasked(scratchFolder(), early)).toEqual(early);
});

test('the forms of those commands that change something ask', async () => {
  const { root, commit } = repository();
  commit({ a: '' });
  const commands = lines(`
    git branch --sort=refname new
    git branch --list -D main
    git tag --sort refname v1
    git tag -l -d v1
    git config user.name Ada
    git config edit
    git symbolic-ref HEAD refs/heads/new
    git reflog expire
    git remote remove one
    git worktree prune
    git stash
    git grep -O a`);
  expect(await unasked(root, commands)).toEqual([]);
});

test('git does not show the changes of an excluded file', async () => {
  const { root, commit } = repository();
  commit({ 'private/a': 'one\n', open: 'one\n' });
  writeFiles(root, { 'private/a': 'two\n', open: 'two\n' });
  const permissions = permissionsIn(root, { mode: 'yolo', exclude: ['Read(private)'] });
  const actionOf = async (text) => (await permissions.judge(command(text, root))).action;
  const commands = ['git diff', 'git log -p --cc', 'git grep o', 'git diff open', 'git diff --stat'];
  expect(await Promise.all(commands.map(actionOf))).toEqual(['deny', 'deny', 'deny', 'allow', 'allow']);
});

test('a project that is named like its password stays readable', async () => {
  const { root, commit } = repository();
  commit({
    '.gitignore': '.env\n',
    '.env': 'POSTGRES_PASSWORD=bookstore\n',
    'bookstore/models.py': 'import bookstore',
  });
  const steps = [
    call('glob', { pattern: '*.py' }),
    call('grep_search', { pattern: 'import' }),
    shell('git log --format=%an'),
  ];
  const { results } = await runTask(root, steps, {});
  expect(results).toEqual(['bookstore/models.py', 'bookstore/models.py\n1:import bookstore', 'bookstore']);
});

test("a search for parts of lines asks if it would go through a remote's token", async () => {
  const { root, git } = repository();
  git('remote', 'add', 'one', `https://${madeUp('remote', 36)}@example.org/a`);
  expect(await unasked(root, ['grep -ro url.............. .', 'grep -r url .'])).toEqual(['grep -r url .']);
});

test('a committed .npmrc asks only if it ever held a secret', async () => {
  const { root, commit } = repository();
  commit({ '.npmrc': 'engine-strict=true\n' });
  expect(await unasked(root, ['git log -p'])).toEqual(['git log -p']);
  commit({ '.npmrc': '//registry.example.org/:_authToken=opensesame\n' });
  commit({ '.npmrc': '' });
  expect(await unasked(root, ['git log -p'])).toEqual([]);
});
