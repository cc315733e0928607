import { exec } from 'node:child_process';
import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { ROOT } from './built.js';

// The npm that runs these tests leaves its own settings in the environment.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name)));
const run = (command, cwd) => promisify(exec)(command, { cwd, env });

test('npm pack builds the library, and leaves out all else', { timeout: 180_000 }, async () => {
  const checkout = scratchFolder({ '.env': 'KEY=1', 'dist/editor.cjs': '', 'dist/vendor/stale.js': '' });
  const parts = 'src scripts esbuild.mjs package.json tsconfig.json tsconfig.types.json .gitignore .npmignore LICENSE';
  for (const name of parts.split(' ')) cpSync(join(ROOT, name), join(checkout, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'), 'junction');

  const [{ files }] = JSON.parse((await run('npm pack --dry-run --json', checkout)).stdout);
  const paths = files.map(({ path }) => path);
  expect(paths.filter((path) => !/^dist\/(vendor|types|parser)\//.test(path)).sort()).toEqual([
    'LICENSE',
    'dist/cli.js',
    'dist/executable.cjs',
    'dist/index.js',
    'dist/library.cjs',
    'package.json',
  ]);
  expect(paths).toEqual(expect.arrayContaining(['dist/types/index.d.ts', 'dist/parser/tree-sitter-bash.wasm']));
  expect(paths).not.toContain('dist/vendor/stale.js');
});

test('an install in the checkout builds nothing', { timeout: 120_000 }, async () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const checkout = scratchFolder({
    'package.json': JSON.stringify({ scripts }),
    'scripts/prepare.mjs': readFileSync(join(ROOT, 'scripts/prepare.mjs')),
  });
  for (const command of ['install', 'ci']) await run(`npm ${command} --offline --no-audit`, checkout);
  expect(existsSync(join(checkout, 'dist'))).toBe(false);
});
