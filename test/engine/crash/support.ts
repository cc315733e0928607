import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { KEY } from '../../support/model-server.js';

/** Bundles the child once for a test file, and gives a function that starts it. */
export function childStarter() {
  let folder = '';
  beforeAll(async () => {
    // Inside the project, from where the bundle finds its packages.
    const cache = join(import.meta.dirname, '../../../node_modules/.cache');
    mkdirSync(cache, { recursive: true });
    folder = mkdtempSync(join(cache, 'crash-'));
    await build({
      entryPoints: [join(import.meta.dirname, 'child.ts')],
      outfile: join(folder, 'child.mjs'),
      bundle: true,
      format: 'esm',
      platform: 'node',
      packages: 'external',
    });
  }, 60_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (server, options) => {
    const child = fork(join(folder, 'child.mjs'), [JSON.stringify({ url: server.url, key: KEY, ...options })], {
      execArgv: [],
    });
    onTestFinished(() => child.kill('SIGKILL'));
    return { child, exited: once(child, 'exit') };
  };
}
