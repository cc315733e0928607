import { exec } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
const NOT_IN_A_CLONE = /^(\.git|node_modules|dist|test-results|.*\.(vsix|tgz))$/;

// The npm that runs these tests leaves its own settings in the environment.
const CLEAN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(command|package_|lifecycle_|config_local_prefix)/.test(name)),
);

/** Gives what the command printed. A failure rejects with all of its output. */
export const run = (command, cwd, env = {}) =>
  promisify(exec)(command, { cwd, env: { ...CLEAN_ENV, ...env } }).then(
    ({ stdout }) => stdout,
    (error) => Promise.reject(new Error(error.message + error.stdout)),
  );

/** Puts in `folder` what a clone would hold if the working tree were committed. */
export function copyCheckout(folder) {
  cpSync(ROOT, folder, { recursive: true, filter: (path) => path === ROOT || !NOT_IN_A_CLONE.test(basename(path)) });
}

export function borrowDependencies(folder) {
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
}

/** Makes a debug build in the empty folder `checkout`, and gives the files that the maps of these bundles point to. */
export async function sourcesOf(checkout, bundles) {
  copyCheckout(checkout);
  borrowDependencies(checkout);
  await run('node esbuild.mjs --debug', checkout);
  return readdirSync(join(checkout, 'dist'), { recursive: true })
    .filter((path) => bundles.some((bundle) => path.replaceAll('\\', '/') === `${bundle}.map`))
    .map((path) => join(checkout, 'dist', path))
    .flatMap((map) => JSON.parse(readFileSync(map, 'utf8')).sources.map((source) => resolve(dirname(map), source)));
}

/** Each package that one of `sources` belongs to, and the shell parser, must come with the terms of its licence. */
export function expectNoticesOf(sources, notices) {
  const packageOf = (source) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(source.replaceAll('\\', '/'))?.[1] ?? [];
  const names = [...new Set(sources.flatMap(packageOf)), '@vscode/tree-sitter-wasm'];
  const licensed = notices.split(/\n-{80}\n\n/).filter((notice) => /warrant/i.test(notice));
  expect(names).toContain('zod');
  expect(names.filter((name) => !licensed.some((notice) => notice.startsWith(`${name} `)))).toEqual([]);
  expect(notices).toMatch(/tree-sitter-bash.*\s+MIT License\s+Copyright/);
}
