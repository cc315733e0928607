import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { globTool } from '../../../src/tools/glob.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { openWorkspace } from '../shell/support.js';

const empty = (names) => Object.fromEntries(names.map((name) => [name, '']));
const glob = async (folders, input) => (await openWorkspace(folders).use(globTool, input)).text.split('\n');

test.each([
  ['*.ts', ['-dash.ts', '.hidden/h.ts', 'src/a.ts', 'src/deep/B.TS']],
  ['./*.ts', ['-dash.ts']],
  ['src/*.ts', ['src/a.ts']],
  ['src/**/*.{ts,css}', ['src/a.ts', 'src/deep/B.TS', 'src/deep/c.css']],
  ['src/deep/', ['src/deep/B.TS', 'src/deep/c.css']],
  ['src/**/[!a].ts', ['src/deep/B.TS']],
  ['SRC/Deep/**', ['src/deep/B.TS', 'src/deep/c.css']],
  ['./src/deep/b.*', ['src/deep/B.TS']],
  ['.hidden/*', ['.hidden/h.ts']],
  ['**/deep/*', ['src/deep/B.TS', 'src/deep/c.css']],
  ['**/?.ts', ['.hidden/h.ts', 'src/a.ts', 'src/deep/B.TS']],
  ['{src/a,-dash}.ts', ['-dash.ts', 'src/a.ts']],
  ['readme*', ['README.md']],
  ['-dash.ts', ['-dash.ts']],
  ['app/(shop)/[id]/*', ['app/(shop)/[id]/é p.tsx']],
  ['é*', ['app/(shop)/[id]/é p.tsx']],
])('the pattern %s', async (pattern, expected) => {
  const names = ['-dash.ts', '.hidden/h.ts', 'src/a.ts', 'src/deep/B.TS', 'src/deep/c.css', 'README.md'];
  expect(await glob([scratchFolder(empty([...names, 'app/(shop)/[id]/é p.tsx']))], { pattern })).toEqual(expected);
});

test.each([[[]], [['.git/a.js']]])(
  'a wide pattern brings back no ignored file, link or .git: %j',
  async (repository) => {
    const folder = scratchFolder(empty(['src/a.js', 'src/made.js', 'node_modules/p/i.js', ...repository]));
    writeFiles(folder, { '.gitignore': 'node_modules/\r\n/src/made.js\r\n' });
    symlinkSync(scratchFolder(empty(['outside.js'])), join(folder, 'link'));
    expect(await glob([folder], { pattern: '**/*' })).toEqual(['.gitignore', 'src/a.js']);
    for (const pattern of ['*.js', '{a,made}.js']) expect(await glob([folder], { pattern })).toEqual(['src/a.js']);
    expect((await glob([folder], { pattern: 'i.js' }))[0]).toMatch(/^No files match. Dependencies/);
    expect(await glob([folder], { pattern: '*.js', path: 'node_modules' })).toEqual(['node_modules/p/i.js']);
  },
);

test('an .ignore above the repository holds from its top too', async () => {
  const top = scratchFolder({ '.ignore': '*.gen', ...empty(['app/.git/HEAD', 'app/a.js', 'app/src/a.gen']) });
  expect(await glob([join(top, 'app')], { pattern: 'a.*' })).toEqual(['a.js']);
});

test("neither a .gitignore above the repository nor the user's ripgrep settings hide files", async () => {
  const home = scratchFolder({ '.gitignore': '*', rc: '--glob=!a.js', ...empty(['app/.git/HEAD', 'app/a.js']) });
  vi.stubEnv('RIPGREP_CONFIG_PATH', join(home, 'rc'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await glob([join(home, 'app')], { pattern: '*' })).toEqual(['a.js']);
});

test('folders that start alike, or differ in case alone, are told apart as the pattern says', async () => {
  const folder = scratchFolder(empty(['a-b/x/1', 'A-B/x/2', 'a-b/xy/3', 'a-bc/x/4', 'a/x/5', 'a-b/6', 'é/7']));
  const lines = await glob([folder], { pattern: 'a-b/x/*' });
  expect(lines.map((line) => line.toLowerCase()).sort()).toEqual(['a-b/x/1', 'a-b/x/2']);
});

test('many files give the first in order, and their number', async () => {
  const names = Array.from({ length: 900 }, (_, index) => `d${index % 7}/${index}.txt`);
  const lines = await glob([scratchFolder(empty(names))], { pattern: '*' });
  expect(lines).toEqual([...names.sort().slice(0, 200), '[200 of 900 files. Narrow pattern or path to see others.]']);
});

test('every workspace folder is searched, and a nested one only once', async () => {
  const [first, second] = [scratchFolder(empty(['sub/a.md'])), scratchFolder(empty(['b.md']))];
  const lines = await glob([first, second, join(first, 'sub')], { pattern: '*.md' });
  expect(lines).toEqual(['sub/a.md', join(second, 'b.md')]);
  await expect(glob([], { pattern: '*' })).rejects.toThrow('No folder is open');
});

test('a path or pattern that leaves the workspace shows in the effects', async () => {
  const parent = scratchFolder(empty(['app/a.md', 'other/b.md']));
  const [app, other] = [join(parent, 'app'), join(parent, 'other')];
  symlinkSync(other, join(app, 'link'));
  for (const input of [{ pattern: '../other/*.md' }, { pattern: `${other}/**` }, { pattern: '*', path: 'link' }]) {
    expect((await openWorkspace([app]).prepare(globTool, input)).effects).toEqual([{ kind: 'read', path: other }]);
    expect(await glob([app], input)).toEqual([join(other, 'b.md')]);
  }
});

test('a wrong path is named', async () => {
  const folder = scratchFolder(empty(['file']));
  await expect(glob([folder], { pattern: '*', path: 'nope' })).rejects.toThrow('nope does not exist');
  await expect(glob([folder], { pattern: '*', path: 'file' })).rejects.toThrow('file is a file');
});
