import { execFile } from 'node:child_process';
import { copyFileSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');

/** Builds the package for the running test file, in a folder of its own, so that the project's dist/ plays no part. */
export function builtPackage() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'deckhand-built-')));
  beforeAll(async () => {
    for (const name of ['src', 'node_modules']) symlinkSync(join(ROOT, name), join(folder, name), 'junction');
    copyFileSync(join(ROOT, 'package.json'), join(folder, 'package.json'));
    await promisify(execFile)(process.execPath, [join(ROOT, 'esbuild.mjs'), 'library', 'vendor'], { cwd: folder });
  }, 120_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return { folder, cli: join(folder, 'dist/cli.js'), library: join(folder, 'dist/index.js') };
}
