import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { provideFromConda } from '../../scripts/provision/conda.js';
import { launch } from '../../scripts/provision/processes.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { writeProgram } from './support.js';

const WANTED = { label: 'tool', spec: 'tool=1', otherwise: 'Install tool yourself.' };
const INSTALL = "fs.mkdirSync(option('--prefix') + '/bin', { recursive: true });";

describe.skipIf(process.platform === 'win32')('installing from conda-forge', () => {
  const machine = () => ({ PATH: scratchFolder(), XDG_CACHE_HOME: scratchFolder() });

  test('happens once, and a half-finished install does not count', async () => {
    const env = machine();
    writeFiles(env.XDG_CACHE_HOME, { 'deckhand/programs/tool/0/bin/tool': 'cut short' });
    await expect(provideFromConda(WANTED, env)).rejects.toThrow(WANTED.otherwise);
    writeProgram(env.PATH, 'conda', INSTALL);
    const prefix = await provideFromConda(WANTED, env);
    expect(existsSync(join(prefix, 'bin'))).toBe(true);
    expect(await provideFromConda(WANTED, { ...env, PATH: '' })).toBe(prefix);
  });

  test('a failure gives its cause and the next step, and leaves nothing', async () => {
    const env = machine();
    writeProgram(env.PATH, 'micromamba', `${INSTALL} console.error('no space left'); process.exit(1);`);
    await expect(provideFromConda(WANTED, env)).rejects.toThrow(/no space left\s+Install tool yourself/);
    expect(readdirSync(join(env.XDG_CACHE_HOME, 'deckhand/programs/tool'))).toEqual([]);
  });
});

describe.skipIf(process.platform === 'win32')('a launched program and its children', () => {
  const SERVER = `process.on('SIGTERM', () => {});
    require('http').createServer((_, response) => response.end()).listen(0, '127.0.0.1', function () {
      console.log('http://127.0.0.1:' + this.address().port);
    });`;
  const COMMAND = ['/bin/sh', '-c', '"$0" -e "$1" & wait', process.execPath, SERVER];
  const answers = (url) => fetch(url).then(Boolean, () => false);

  test('end on stop, even if they ignore the first signal', async () => {
    const running = launch(COMMAND, {});
    const url = await running.until(() => running.output() || undefined);
    expect(await answers(url)).toBe(true);
    await running.stop();
    await expect.poll(() => answers(url), { timeout: 20_000 }).toBe(false);
  });

  test('end when their starter is killed outright', async () => {
    const script = `import { launch } from '${new URL('../../scripts/provision/processes.ts', import.meta.url)}';
      const running = launch(${JSON.stringify(COMMAND)}, {});
      console.log(await running.until(() => running.output() || undefined));`;
    const starter = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script]);
    onTestFinished(() => void starter.kill());
    const url = String(await once(starter.stdout, 'data')).trim();
    expect(await answers(url)).toBe(true);
    starter.kill('SIGKILL');
    await expect.poll(() => answers(url), { timeout: 20_000 }).toBe(false);
  });
});
