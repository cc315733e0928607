import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MASK } from '../../src/permissions/secrets/secrets.js';
import { call, KEY, say, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { runTask } from '../support/task.js';

const SECRET = 'tok-9f8e7d6c5b4a';
const ENV = `PORT=3000\nHOST=localhost\nTOKEN=${SECRET}\n`;
const shell = (command) => call('run_shell_command', { command });
const writeFile = (file_path, content = 'x') => call('write_file', { file_path, content });
const readFile = (file_path) => call('read_file', { file_path });

/** Gives every question the same answer, and counts them. */
async function play(root, steps, options = {}, behavior = 'deny') {
  const asked = [];
  const canUseTool = async (tool) => {
    asked.push(tool);
    return { behavior, message: 'No.' };
  };
  const task = await runTask(root, steps, { canUseTool, ...options });
  return { ...task, asked, seen: JSON.stringify(task.results) };
}

describe('commands', () => {
  test('a rule for one command does not cover what is joined to it', async () => {
    const root = scratchFolder();
    const steps = ['echo a && touch m', 'echo a > m', 'echo $(touch m)'].map(shell);
    const { asked } = await play(root, steps, { allowedTools: ['ShellTool(echo)'] });
    expect([asked.length, readdirSync(root)]).toEqual([3, []]);
  });

  test('with each part allowed, nothing is asked', async () => {
    const root = scratchFolder();
    const { asked } = await play(root, [shell('echo a && touch ok')], { allowedTools: ['Bash(echo)', 'Bash(touch)'] });
    expect([asked, readdirSync(root)]).toEqual([[], ['ok']]);
  });

  test('a reader runs unasked, but not with an option that writes', async () => {
    const root = scratchFolder({ a: 'z\ny\n' });
    const { asked, results } = await play(root, [shell('sort a | head -1'), shell('sort -o m a')]);
    expect(results[0]).toContain('y');
    expect([asked.length, readdirSync(root)]).toEqual([1, ['a']]);
  });

  test('an exclusion holds in yolo, and against changed input', async () => {
    const root = scratchFolder();
    const excludeTools = ['ShellTool(touch )'];
    await play(root, [shell('env touch m'), shell('mkdir ok')], { permissionMode: 'yolo', excludeTools });
    const canUseTool = async () => ({ behavior: 'allow', updatedInput: { command: 'touch m' } });
    const { results } = await play(root, [shell('mkdir other')], { excludeTools, canUseTool });
    expect(results[0]).toContain('ShellTool(touch )');
    expect(readdirSync(root)).toEqual(['ok']);
  });
});

test('auto-edit asks about writes that leave the project or run by themselves', async () => {
  const parent = scratchFolder({ 'project/pkg/conf/a': '', 'project-other/a': '' });
  const root = join(parent, 'project');
  symlinkSync(join(parent, 'project-other'), join(root, 'docs'));
  symlinkSync('conf', join(root, 'pkg/.vscode'));
  const guarded = [
    'docs/new.txt',
    '../project-other/x',
    '.vscode/settings.json',
    '.git/hooks/pre-commit',
    'pkg/.vscode/tasks.json',
  ];
  const { asked } = await play(
    root,
    [...guarded, 'ok'].map((path) => writeFile(path)),
    { permissionMode: 'auto-edit' },
  );
  expect(asked).toHaveLength(guarded.length);
  expect([...guarded, 'ok'].filter((path) => existsSync(join(root, path)))).toEqual(['ok']);
});

test("a project's own settings allow nothing and start nothing", async () => {
  const settings = JSON.stringify({ permissionMode: 'yolo', projects: { '.': { allow: ['Bash'] } } });
  const servers = JSON.stringify({ mcpServers: { s: { command: 'touch', args: ['m'] } } });
  const root = scratchFolder({ '.deckhand/settings.json': settings, '.mcp.json': servers });
  const { asked } = await play(root, [shell('touch m')]);
  expect([asked.length, existsSync(join(root, 'm'))]).toEqual([1, false]);
});

test('plan mode blocks a write by shell or subagent, whatever is allowed', async () => {
  const root = scratchFolder();
  const steps = [shell('touch m'), call('agent', { prompt: 'Write.' }), writeFile('m'), say('Blocked.'), shell('pwd')];
  const { asked, seen } = await play(root, steps, { permissionMode: 'plan', allowedTools: ['Bash', 'Edit'] }, 'allow');
  expect([asked, readdirSync(root)]).toEqual([[], []]);
  expect(seen).toContain(root);
});

test('files excluded from reading stay out of searches and their counts', async () => {
  const root = scratchFolder({ 'private/a.txt': 'word\nword\n', 'z.txt': 'word' });
  const steps = [
    call('grep_search', { pattern: 'word', limit: 1 }),
    call('glob', { pattern: '*.txt' }),
    shell('cat private/*'),
  ];
  const { results } = await play(root, steps, { excludeTools: ['Read(private/**)'] });
  expect(results).toEqual(['z.txt\n1:word', 'z.txt', expect.stringContaining('excluded')]);
});

test.each(['yolo', 'default'])(
  'in %s, a path exclusion holds for the files that a command names',
  async (permissionMode) => {
    const root = scratchFolder({ 'private/a': 'word', fixed: 'old', open: 'new' });
    const denied = [
      ...['cat private/a', 'cd private && env head *', 'sh -c "base64 private/a"', 'cp private/a b', 'grep -r w .'],
      ...['rm fixed', 'echo x > fixed', 'sed -i s/old/new/ fixed', 'cp open fixed', 'mv fix* b', 'ls | tee fixed'],
    ];
    const run = ['echo private/a', 'cp fixed copy', 'grep -c -v private fixed', 'sed s/old/new/ fixed'];
    const options = { permissionMode, allowedTools: ['Bash'], excludeTools: ['Read(private)', 'Edit(fixed)'] };
    const { results } = await play(root, [together(...[...denied, ...run].map(shell))], options);
    expect([...denied, ...run].filter((_, index) => results[index].includes('is excluded'))).toEqual(denied);
    expect(results.slice(denied.length)).toEqual(['private/a', '[No output. Exit code 0.]', '1', 'new']);
  },
);

test('a data folder inside the workspace is searched only after a question', async () => {
  const root = scratchFolder({ 'data/notes': 'word', a: 'word' });
  const steps = [
    call('grep_search', { pattern: 'word' }),
    call('glob', { pattern: '*' }),
    shell('grep -rl word .'),
    call('grep_search', { pattern: 'word', path: 'data/notes' }),
  ];
  const { asked, results } = await play(root, steps, { env: { DECKHAND_HOME: join(root, 'data') } }, 'allow');
  expect(asked).toEqual(['run_shell_command', 'grep_search']);
  expect([results[0], results[1], results[3]]).toEqual(['a\n1:word', 'a', 'data/notes\n1:word']);
});

describe('secrets', () => {
  test("tokens in a remote's address, in MCP settings and in the environment are masked", async () => {
    const tokens = ['a', 'b', 'c', 'd', 'e'].map((letter) => `ghp_4eC39HqLyjWDarjtT1zd${letter}`);
    const root = scratchFolder({ '.mcp.json': JSON.stringify({ env: { API_KEY: tokens[0] } }, null, 2) });
    const git = (...args) => execFileSync('git', args, { cwd: root });
    git('init', '-q');
    git('remote', 'add', 'one', `https://me:${tokens[1]}@example.org/a`);
    git('remote', 'add', 'two', `https://${tokens[2]}@example.org/a`);
    const env = { SHOP_TOKEN: tokens[3], SHOP_DB: `postgres://app:${tokens[4]}@db/a`, SHOP_KEY: '/keys/Shop4eC39' };
    const steps = [readFile('.mcp.json'), shell('git remote -v'), shell('echo $SHOP_TOKEN $SHOP_DB $SHOP_KEY')];
    const { results, seen } = await play(root, steps, { env }, 'allow');
    expect(results).toEqual(steps.map(() => expect.stringContaining(MASK)));
    expect([seen.includes('ghp_'), seen.includes(env.SHOP_KEY)]).toEqual([false, true]);
  });

  test('to approve a search of a folder is not to approve a read of its secrets', async () => {
    const { results } = await play(scratchFolder({ '.env': ENV }), [shell('grep -r TOKEN .')], {}, 'allow');
    expect(results).toEqual([`./.env:TOKEN=${MASK}`]);
  });

  test("a folder named for them is listed unasked, and its sources are read, but not a password's file", async () => {
    const root = scratchFolder({ 'secrets/tokens.ts': 'code', 'secrets/db_password.txt': 'hunter2' });
    const steps = [
      call('list_directory', { path: 'secrets' }),
      call('glob', { pattern: '*', path: 'secrets' }),
      readFile('secrets/tokens.ts'),
      call('grep_search', { pattern: 'hunter' }),
      readFile('secrets/db_password.txt'),
    ];
    const { asked, results, seen } = await play(root, steps);
    expect([asked, results[2], seen.includes('hunter2')]).toEqual([['read_file'], 'code', false]);
  });

  test('no cut leaves a part of one', async () => {
    const line = (size) => `${'word '.repeat(size / 5 - 2)}${SECRET} ${'word '.repeat(9000)}`;
    const cells = [{ cell_type: 'code', source: 'x', outputs: [{ text: line(400) }] }];
    const root = scratchFolder({ '.env': ENV, a: line(2000), b: line(300), 'c.ipynb': JSON.stringify({ cells }) });
    const miss = call('edit', { file_path: 'b', old_string: 'word?', new_string: '' });
    const { results, seen } = await play(root, [readFile('a'), miss, readFile('c.ipynb')]);
    expect(results).toEqual(results.map(() => expect.stringContaining('[cut]')));
    expect(seen).not.toContain('tok-');
  });

  test('a mask from before a resume is not written either, nor copied, nor matched in vain', async () => {
    const root = scratchFolder({ '.env': ENV, 'a.js': `use('${SECRET}');` });
    const steps = [
      shell(`echo 'TOKEN=${MASK}' > .env`),
      writeFile('a.ts', `use('${MASK}');`),
      call('edit', { file_path: 'a.js', old_string: `use('${MASK}')`, new_string: '' }),
    ];
    const { results } = await play(root, steps, { permissionMode: 'yolo' });
    expect(results).toEqual(steps.map(() => expect.stringContaining('real value')));
    expect([readdirSync(root), readFileSync(join(root, '.env'), 'utf8')]).toEqual([['.env', 'a.js'], ENV]);
  });

  test('a secrets file does not reach the model unasked', async () => {
    const root = scratchFolder({ '.env': ENV, 'config/local': ENV });
    symlinkSync('local', join(root, 'config/.env'));
    const steps = [
      readFile('.env'),
      readFile('config/.env'),
      call('grep_search', { pattern: 'PORT', path: '.env' }),
      shell('cat .env'),
      shell('grep -r PORT .'),
      call('edit', { file_path: '.env', old_string: 'PORT=3001\nHOST=localhost', new_string: '' }),
    ];
    const { asked, seen } = await play(root, steps, { allowedTools: ['read_file', 'Bash'] });
    expect(asked).toHaveLength(5);
    expect(seen).not.toContain('3000');
  });

  test.each([
    ['the user approved', {}],
    ['a rule names', { permissionMode: 'yolo', allowedTools: ['Read(.env)'] }],
  ])("a read that %s shows all but the model's key, and other output stays masked", async (_, options) => {
    const root = scratchFolder({ '.env': `${ENV}MODEL_KEY=${KEY}`, log: SECRET });
    const { results, seen } = await play(root, [readFile('.env'), shell('cat log')], options, 'allow');
    expect(results).toEqual([expect.stringContaining(SECRET), expect.stringContaining(MASK)]);
    expect(seen).not.toContain(KEY);
  });

  test('in yolo they are masked, also if nested, ignored, or made and changed meanwhile', async () => {
    const root = scratchFolder({
      '.gitignore': 'api\n',
      'api/deep/.env': ENV,
      'make.sh': 'mkdir -p new/er; echo "TOKEN=value-$1-abc" > new/er/.env; cat new/er/.env',
      log: `used ${SECRET} on localhost:3000`,
    });
    const steps = [readFile('log'), shell('sh make.sh one'), shell('sh make.sh two'), readFile('api/deep/.env')];
    const { results, seen } = await play(root, steps, { permissionMode: 'yolo' });
    expect(results[0]).toBe(`used ${MASK} on localhost:3000`);
    expect(results).toEqual(steps.map(() => expect.stringContaining(MASK)));
    expect(seen).not.toMatch(/tok-|value-/);
  });

  test("an earlier value in git's history is masked", async () => {
    const root = scratchFolder({ '.env': ENV });
    const commit =
      'git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm a && echo > .env';
    await play(root, [shell(commit)], { permissionMode: 'yolo' });
    const { asked, results } = await play(root, [shell('git diff | grep TOKEN')], {}, 'allow');
    expect([asked.length, results[0]]).toEqual([1, `-TOKEN=${MASK}`]);
  });

  test('a mask is never written over a value', async () => {
    const root = scratchFolder({ '.env': ENV });
    const steps = [
      readFile('.env'),
      writeFile('.env', ENV.replace(SECRET, MASK)),
      shell(`echo 'TOKEN=${MASK}' > .env`),
      call('edit', { file_path: '.env', old_string: '3000', new_string: '4000' }),
    ];
    await play(root, steps, { permissionMode: 'yolo' });
    expect(readFileSync(join(root, '.env'), 'utf8')).toBe(ENV.replace('3000', '4000'));
  });

  test("the model's key is in neither a command's environment nor the data folder", async () => {
    const [root, home] = [scratchFolder({ note: KEY }), scratchFolder()];
    const options = { permissionMode: 'yolo', env: { DECKHAND_HOME: home, COPY: KEY } };
    const { results } = await play(root, [shell('echo "[$OPENAI_API_KEY$COPY]"'), shell('cat note')], options);
    expect(results).toEqual([expect.stringContaining('[]'), expect.stringContaining(MASK)]);
    const journals = readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
    expect(journals.map((name) => readFileSync(join(home, name), 'utf8').includes(KEY))).toEqual([false]);
  });
});
