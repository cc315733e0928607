import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { globTool } from '../../../src/tools/glob.js';
import { grepSearchTool } from '../../../src/tools/grep-search.js';
import { call } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { runTask } from '../../support/task.js';
import { openWorkspace } from '../shell/support.js';

const hits = (...names) => Object.fromEntries(names.map((name) => [name, 'hit']));
const lines = async (folder, tool, input) => (await openWorkspace([folder]).use(tool, input)).text.split('\n');
const glob = (folder, pattern, path) => lines(folder, globTool, { pattern, path });
const grep = async (folder, input) =>
  (await lines(folder, grepSearchTool, { pattern: 'hit', ...input })).filter((line) => line !== '1:hit');
const withoutNotes = (found) => found.filter((line) => !line.startsWith('['));

function linked(files, links) {
  const folder = scratchFolder(files);
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    symlinkSync(target, join(folder, name));
  }
  return folder;
}

describe.each([[{}], [{ '.git/HEAD': '' }]])('ignored files, with %j', (repository) => {
  test.each([
    ...['jobs', 'jobs/', '/jobs/*', 'jobs/**', '**/jobs/**/*', '*.log', 'jobs/*\n!jobs/.keep', '*'].map((rule) => ({
      '.gitignore': rule,
    })),
    { 'jobs/.gitignore': '*\n!.gitignore' },
    { '.ignore': 'jobs/*' },
  ])('are found when named, under %j', async (rules) => {
    const names = ['jobs/a.log', 'jobs/old/b.log'];
    const folder = scratchFolder({ ...repository, ...rules, ...hits(...names), 'jobs/.keep': '', 'jobs/.env': 'hit' });
    const results = await Promise.all([
      grep(folder, { path: 'jobs' }),
      grep(folder, { glob: 'jobs/**' }),
      grep(folder, { glob: '*.log' }),
      glob(folder, 'jobs/**/*.log'),
      glob(folder, '*.log', 'jobs'),
      glob(folder, '*.log'),
    ]);
    expect(results.map(withoutNotes)).toEqual(results.map(() => names));
  });

  test('show beside others if they lie right in the named folder, and are pointed to if deeper', async () => {
    const files = hits('web/a.js', 'web/made.js', 'web/dist/x/b.js', 'web/node_modules/p/c.js');
    const folder = scratchFolder({ ...repository, ...files, '.gitignore': 'made.js\ndist\nnode_modules' });
    const expected = ['web/a.js', 'web/made.js', '[Ignored files match too. To see them, give as path: web/dist]'];
    expect(await grep(folder, { path: 'web' })).toEqual(expected);
    expect(await glob(folder, 'web/**')).toEqual(expected);
    expect(await grep(folder, {})).toEqual(['web/a.js']);
    expect(await glob(folder, 'b.js')).toEqual(['web/dist/x/b.js', '[Only ignored files match.]']);
  });

  test("the project's rules hide nothing of a dependency", async () => {
    const names = ['node_modules/p/a.js', 'node_modules/p/dist/b.js'];
    const folder = scratchFolder({ ...repository, ...hits(...names), '.gitignore': 'node_modules\ndist' });
    expect(await grep(folder, { path: 'node_modules/p' })).toEqual(names);
    expect(withoutNotes(await glob(folder, '**/node_modules/p/**'))).toEqual(names);
  });
});

describe('links', () => {
  const files = hits('packages/ui/a.ts', 'packages/ui/deep/b.ts', 'app/c.ts', 'AGENTS.md');
  const links = { ui: 'packages/ui', 'app/shared': '../packages/ui/deep', 'CLAUDE.md': 'AGENTS.md', gone: 'nowhere' };

  test.each([
    ['ui/*.ts', ['packages/ui/a.ts']],
    ['UI/deep/*', ['packages/ui/deep/b.ts']],
    ['*/*.ts', ['app/c.ts', 'packages/ui/a.ts']],
    ['{ui,app}/**/b.ts', ['packages/ui/deep/b.ts']],
    ['**/shared/*', ['packages/ui/deep/b.ts']],
    ['*.ts', ['app/c.ts', 'packages/ui/a.ts', 'packages/ui/deep/b.ts']],
  ])('%s finds each file once, under its real name', async (pattern, expected) => {
    const folder = linked(files, links);
    expect(await glob(folder, pattern)).toEqual(expected);
    expect(await grep(folder, { glob: pattern })).toEqual(expected);
  });

  test('a linked file is found, and so is what a named folder links to', async () => {
    const folder = linked(files, links);
    expect(await glob(folder, 'CLAUDE.md')).toEqual(['CLAUDE.md']);
    expect(await grep(folder, { glob: 'CLAUDE.md' })).toEqual(['AGENTS.md']);
    expect(await grep(folder, { path: 'app' })).toEqual(['app/c.ts', 'packages/ui/deep/b.ts']);
  });

  test('loops end', async () => {
    const loops = { 'a/up': '..', 'a/self': 'self', 'a/here': '.', 'a/b': '../b', 'b/a': '../a' };
    const folder = linked(hits('a/1', 'b/2', 'c/3'), loops);
    expect(await glob(folder, 'a/**')).toEqual(['a/1', 'b/2']);
    expect(await grep(folder, { path: 'a' })).toEqual(['a/1', 'b/2']);
  });

  test('none leads unasked out of the workspace, to secrets or past a rule', async () => {
    const outside = scratchFolder(hits('far'));
    const folder = linked(hits('app/a', '.env', 'private/p', 'open/o', '.git/config'), {
      'app/out': outside,
      'app/file': join(outside, 'far'),
      'app/settings': '../.env',
      'app/door': '../private',
      'app/closed': '../open',
      'app/git': '../.git',
    });
    const steps = [{ path: 'app' }, { glob: 'app/**' }].map((input) =>
      call('grep_search', { pattern: 'hit', ...input }),
    );
    const { results } = await runTask(folder, steps, { excludeTools: ['Read(private/**)', 'Read(app/closed/**)'] });
    const expected = 'app/a\n1:hit\n[Links not followed unless given as path: app/file, app/git, app/out]';
    expect(results).toEqual([expected, expected]);
  });
});

test('a file that git tracks is searched, though a rule ignores it', async () => {
  const names = ['a.ts', 'made.gen.ts', 'src/lib/b.ts'];
  const others = hits('src/lib/gone.ts', 'src/lib/.env', 'src/lib/moved/c.ts');
  const folder = scratchFolder({ '.gitignore': 'lib/\n*.gen.ts', ...hits(...names, 'new.gen.ts'), ...others });
  for (const args of [['init'], ['add', '--force', ...names, ...Object.keys(others)]]) {
    execFileSync('git', args, { cwd: folder, stdio: 'pipe' });
  }
  for (const name of ['gone.ts', 'moved']) rmSync(join(folder, 'src/lib', name), { recursive: true });
  symlinkSync(scratchFolder(hits('c.ts')), join(folder, 'src/lib/moved'), 'junction');
  expect([await grep(folder, {}), await glob(folder, '*.ts')]).toEqual([names, names]);
  expect(withoutNotes(await grep(folder, { path: 'src' }))).toEqual(['src/lib/b.ts']);
});

test.each(['*.ts,*.tsx', '*.ts *.tsx', 'src/*.ts, *.tsx'])('%j is a list of patterns', async (pattern) => {
  const folder = scratchFolder(hits('src/a.ts', 'src/b.tsx', 'src/c.js'));
  expect(await grep(folder, { glob: pattern })).toEqual(['src/a.ts', 'src/b.tsx']);
});

test.each(['one\\|two', 'run(one)'])(
  "%j, in plain grep's syntax, is not just said to match nothing",
  async (pattern) => {
    expect((await grep(scratchFolder({ a: 'run(one)' }), { pattern }))[0]).toContain('| means "or" and ( ) is a group');
  },
);
