import { mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decide } from '../../src/permissions/decide.js';
import { placeRule } from '../../src/permissions/path-rules.js';
import { checkRule, parseRule } from '../../src/permissions/rules.js';
import { builtinDeclarations } from '../../src/tools/builtin.js';
import { scratchFolder } from '../support/scratch.js';
import { command, declared, external, fetch, permissionsIn, proposal, read, write } from './support.js';

const ROOT = resolve('/no-such/project');
const at = (route) => resolve(ROOT, route);

function decision(call, { mode = 'default', allow = [], exclude = [] } = {}) {
  const place = (rules, purpose) =>
    rules.map((rule) => placeRule(parseRule(rule, builtinDeclarations()), [ROOT], purpose));
  const policy = {
    mode,
    allow: place(allow, 'allow'),
    exclude: place(exclude, 'exclude'),
    grants: new Set(),
    folders: [ROOT],
    readableFolders: [at('../output')],
    dataFolder: at('data'),
    selfRunning: [],
  };
  return decide(policy, { ...call, commands: new Map(), sandboxed: new Map() });
}

test.each([
  ['a read', read(at('a')), 'allow allow allow allow'],
  ['a read of saved output', read(at('../output/1.log')), 'allow allow allow allow'],
  ['a read outside', read(at('../project-other/a')), 'ask ask ask allow'],
  ['a read of secrets', read(at('api/.env.local')), 'ask ask ask allow'],
  ['a read of the data folder', read(at('data/sessions/a')), 'ask ask ask allow'],
  ['a write', write(at('.gitignore')), 'deny ask allow allow'],
  ...['../x', '.env', '.GIT/config', '.git./x', 'a/.VSCode/tasks.json', '.husky/pre-push', '.mcp.json', 'Data/x'].map(
    (route) => [`a write to ${route}`, write(at(route)), 'deny ask ask allow'],
  ),
  ['a command without facts', command('ls', ROOT), 'deny ask ask allow'],
  ['a fetch', fetch('https://example.org/'), 'ask ask ask allow'],
  ['an MCP tool', external('mcp__s__t', { server: 's' }), 'deny ask ask allow'],
  ['a trusted tool', external('t', { trusted: true }), 'deny allow allow allow'],
  ['a read-only tool', external('t', { readOnly: true }), 'ask ask ask allow'],
  ['a plan', proposal('exit_plan_mode', { kind: 'plan', plan: 'x' }), 'ask ask ask ask'],
  ['questions', proposal('ask_user_question', { kind: 'questions', questions: [] }), 'ask ask ask ask'],
])('%s in plan, default, auto-edit and yolo', (_, call, expected) => {
  const actions = ['plan', 'default', 'auto-edit', 'yolo'].map((mode) => decision(call, { mode }).action);
  expect(actions.join(' ')).toBe(expected);
});

test.each([
  ['WriteTool', write(at('a'), 'write_file'), 'allow'],
  ['WriteTool', write(at('a')), 'ask'],
  ['Edit', write(at('a'), 'write_file'), 'allow'],
  ['Edit', write(at('.vscode/settings.json')), 'ask'],
  ['read_file', read(at('.env')), 'ask'],
  ['ReadTool(.env)', read(at('.env'), 'grep_search'), 'allow'],
  ['Read(./.env)', read(at('api/.env')), 'ask'],
  ['Read(.env)', write(at('.env')), 'ask'],
  ['WriteTool(.vscode/**)', write(at('.vscode/settings.json')), 'allow'],
  ['Edit(/src/**/*.{ts,js})', write(at('src/.a.ts')), 'allow'],
  ['Edit(/src/*)', write(at('src/a/b')), 'ask'],
  ['Edit(src/)', write(at('src/a/b')), 'allow'],
  ['Edit(/src/**)', write(at('src-old/a')), 'ask'],
  ['Edit(app/(shop)/[id]/*)', write(at('app/(shop)/[id]/page.tsx')), 'allow'],
  ['Read(//no-such/other/**)', read(at('../other/a')), 'allow'],
  ['Read(~/no-such/*)', read(join(homedir(), 'no-such/a')), 'allow'],
  ['WebFetch(domain:Example.org)', fetch('https://docs.example.org/a'), 'allow'],
  ['WebFetch(example.org)', fetch('https://badexample.org/'), 'ask'],
  ['WebFetch(example.org)', fetch('https://example.org.test/'), 'ask'],
  ['WebFetch(localhost:3000)', fetch('http://localhost:3001/'), 'ask'],
  ['mcp__s', external('mcp__s__t', { server: 's' }), 'allow'],
  ['mcp__s__*', external('mcp__s__t', { server: 's' }), 'allow'],
  ['mcp__my.server', external('mcp__my_server__t', { server: 'my.server' }), 'allow'],
  ['mcp__s', external('mcp__s__x__t', { server: 's__x' }), 'ask'],
  ['mcp__s__t', external('mcp__s__t2', { server: 's' }), 'ask'],
  ['ExitPlanMode', proposal('exit_plan_mode', { kind: 'plan', plan: 'x' }), 'ask'],
])('allow rule %# (%s)', (rule, call, action) => {
  expect(decision(call, { allow: [rule] }).action).toBe(action);
});

test.each([
  ['Read(private)', read(at('Private/a')), 'deny'],
  ['Read(private)', read(at('private-not/a')), 'allow'],
  ['Read(private/**)', write(at('private/a')), 'deny'],
  ['Edit(*.lock)', write(at('a.lock'), 'write_file'), 'deny'],
  ['Edit(*.lock)', read(at('a.lock')), 'allow'],
  ['WebFetch(domain:example.org)', fetch('https://EXAMPLE.org.:8443/'), 'deny'],
  ['mcp__s', external('mcp__s__t', { server: 's', trusted: true }), 'deny'],
  ['delete_file', write(at('a')), 'allow'],
])('exclusion %# (%s) against yolo and the same rule allowed', (rule, call, action) => {
  expect(decision(call, { mode: 'yolo', allow: [rule], exclude: [rule] }).action).toBe(action);
});

test('a rule does not lift plan mode', () => {
  expect(decision(write(at('a')), { mode: 'plan', allow: ['Edit(a)'] }).action).toBe('deny');
});

test.each([
  [write(at('src/[id].ts')), ['Edit(/src/[id].ts)']],
  [write(at('src/*.ts')), []],
  [write(at('.git/config')), []],
  [fetch('http://localhost:3000/a'), ['WebFetch(domain:localhost:3000)']],
  [external('mcp__s__t', { server: 's' }), ['mcp__s__t']],
])('the rules of question %# are %j, and settle it', (call, rules) => {
  expect(decision(call).rules).toEqual(rules);
  expect(decision(call, { allow: rules }).action).toBe(rules.length > 0 ? 'allow' : 'ask');
});

test.each(['', 'Bash(ls', 'Bash( )', 'Read, Edit', 'WebFetch(https://a.org/b)', 'mcp__s(x)', 'TodoWrite(x)'])(
  'the rule %j is refused, and quoted',
  (rule) => {
    expect(checkRule(rule, builtinDeclarations())).toContain(`"${rule}"`);
    expect(() => permissionsIn(ROOT, { exclude: [rule] })).toThrow(`"${rule}"`);
  },
);

test.each([
  [{ exclude: ['Shell', 'Read', 'mcp__s'] }, 'edit write_file agent mine'],
  [
    { exclude: ['Edit', 'Bash(rm)', 'Read(a)', 'Task'] },
    'read_file glob run_shell_command background_command mcp__s__t mine',
  ],
  [{ coreTools: ['Read', 'Edit', 'Bash(ls)'] }, 'read_file edit run_shell_command background_command mcp__s__t'],
])('%j offers %s, and denies the rest', async (options, offered) => {
  const permissions = permissionsIn(ROOT, { mode: 'yolo', ...options });
  for (const tool of 'read_file glob edit write_file run_shell_command background_command agent mcp__s__t mine'.split(
    ' ',
  )) {
    const { action } = await permissions.judge({ tool: declared(tool), effects: [] });
    expect([tool, permissions.offers(declared(tool)), action]).toEqual(
      offered.split(' ').includes(tool) ? [tool, true, 'allow'] : [tool, false, 'deny'],
    );
  }
});

test.each([
  [command('npm test', ROOT), command('npm test', ROOT), command('npm test -u', ROOT)],
  [write(at('a')), write(at('a'), 'write_file'), write(at('b'))],
  [read(at('.env')), read(at('.env')), write(at('.env'))],
  [fetch('https://a.org/1'), fetch('https://a.org/2'), fetch('https://b.a.org/1')],
  [external('t'), external('t', { input: { other: 1 } }), external('u')],
])('grant %# covers the same again, and no more', async (first, same, other) => {
  const permissions = permissionsIn(ROOT);
  await permissions.remember(first.effects, []);
  expect([(await permissions.judge(same)).action, (await permissions.judge(other)).action]).toEqual(['allow', 'ask']);
});

describe('links', () => {
  test.each(['editor/tasks.json', 'scripts/check.sh', 'hooks/pre-push', 'data/settings.json'])(
    '%s is guarded under its real name',
    async (route) => {
      const root = scratchFolder({ 'editor/a': '', '.git/config': '[core]\n\thooksPath = hooks\n', 'data/a': '' });
      mkdirSync(join(root, '.git/hooks'));
      symlinkSync('editor', join(root, '.vscode'));
      symlinkSync('../../scripts/check.sh', join(root, '.git/hooks/pre-commit'));
      const home = join(scratchFolder(), 'home');
      symlinkSync(join(root, 'data'), home);
      const permissions = permissionsIn(root, { mode: 'auto-edit' }, home);
      expect((await permissions.judge(write(join(root, route)))).action).toBe('ask');
      expect((await permissions.judge(write(join(root, 'scripts/other.sh')))).action).toBe('allow');
    },
  );

  test('an exclusion follows one, and a rule that allows does not', async () => {
    const [root, outside] = [scratchFolder(), scratchFolder()];
    symlinkSync(outside, join(root, 'docs'));
    const call = write(join(outside, 'a'));
    expect((await permissionsIn(root, { allow: ['Edit(docs/**)'] }).judge(call)).action).toBe('ask');
    expect((await permissionsIn(root, { exclude: ['Edit(docs/**)'] }).judge(call)).action).toBe('deny');
  });
});
