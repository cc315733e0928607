import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { backgroundCommandTool } from '../../../src/tools/background-command.js';
import { runShellCommandTool } from '../../../src/tools/run-shell-command.js';
import { scratchFolder } from '../../support/scratch.js';
import { eventually, isRunning, listedPids, openWorkspace } from './support.js';

const SLEEPER = "sh -c 'echo $$ >> pids; exec sleep 600'";
const CHILDREN = [
  `(${SLEEPER} &)`,
  `(trap '' TERM; ${SLEEPER}) &`,
  `(set -m; ${SLEEPER} & wait) &`,
  ...(process.platform === 'linux' ? [`(setsid ${SLEEPER} >/dev/null 2>&1 &)`] : []),
];
const FAMILY = `${CHILDREN.join('\n')}\nsleep 600`;

test.each(['Stop', 'close'])('%s ends orphans, daemons and what ignores SIGTERM, and no stranger', async (way) => {
  const folder = scratchFolder();
  const [{ use, shell }, other] = [openWorkspace([folder]), openWorkspace([folder])];
  const stranger = Number.parseInt((await other.use(runShellCommandTool, { command: 'sleep 600 & echo $!' })).text, 10);
  const stop = new AbortController();
  const result = use(runShellCommandTool, { command: FAMILY }, { signal: stop.signal });
  const pids = await listedPids(folder, CHILDREN.length);
  expect(pids.filter(isRunning)).toEqual(pids);
  if (way === 'Stop') stop.abort();
  else await shell.close();
  expect((await result).status).toBe('cancelled');
  expect([...pids, stranger].filter(isRunning)).toEqual([stranger]);
});

test('a timeout ends the tree and says how to go on', async () => {
  const { use } = openWorkspace([scratchFolder()]);
  const result = await use(runShellCommandTool, { command: 'sleep 600 & echo $!; wait', timeout: 2000 });
  expect(result).toMatchObject({ status: 'error', detail: { ending: 'timed_out' } });
  expect(result.text).toMatch(/^\d+\n\[Timed out after 2000 ms.*is_background/);
  expect(isRunning(result.detail.output)).toBe(false);
});

test('a child left running does not hold up the result, and ends with the session', async () => {
  const { use, shell } = openWorkspace([scratchFolder()]);
  const { text, detail } = await use(runShellCommandTool, { command: 'sleep 600 & echo $!' });
  expect(text).toContain('in the background with id 1');
  expect(isRunning(detail.output)).toBe(true);
  await shell.close();
  expect(isRunning(detail.output)).toBe(false);
  await expect(use(runShellCommandTool, { command: 'true' })).rejects.toThrow('the session is closed');
});

test('a background command is read piece by piece, then stopped', async () => {
  const folder = scratchFolder();
  const { use } = openWorkspace([folder]);
  const command = `echo one; until [ -e go ]; do sleep 0.05; done; echo two; ${SLEEPER}`;
  let seen = (await use(runShellCommandTool, { command, is_background: true })).text;
  expect(seen).toContain('Running in the background with id 1');
  writeFileSync(join(folder, 'go'), '');
  const [pid] = await listedPids(folder, 1);
  seen += (await use(backgroundCommandTool, { id: 1, wait: 50 })).text;
  expect(seen.match(/one|two/g)).toEqual(['one', 'two']);
  await expect(use(backgroundCommandTool, { id: 7 })).rejects.toThrow('The ids are: 1.');
  expect((await use(backgroundCommandTool, { id: 1, stop: true })).text).toBe('[Stopped.]');
  expect(isRunning(pid)).toBe(false);
  await expect(use(backgroundCommandTool, { id: 1 })).rejects.toThrow('None is running');
});

test('the end of a background command can be awaited', async () => {
  const folder = scratchFolder();
  const { use } = openWorkspace([folder]);
  const command = 'until [ -e go ]; do sleep 0.05; done; echo failed; exit 4';
  await use(runShellCommandTool, { command, is_background: true });
  writeFileSync(join(folder, 'go'), '');
  const result = await use(backgroundCommandTool, { id: 1, wait: 20_000 });
  expect(result).toMatchObject({ text: 'failed\n[Exit code 4.]', status: 'error' });
});

test('so can the end of what a command left running', async () => {
  const folder = scratchFolder();
  const { use } = openWorkspace([folder]);
  await use(runShellCommandTool, { command: '(until [ -e go ]; do sleep 0.05; done; sleep 0.2; echo built) &' });
  writeFileSync(join(folder, 'go'), '');
  expect((await use(backgroundCommandTool, { id: 1, wait: 20_000 })).text).toBe('built');
});

function startHost(folder, body) {
  const script = `
    const { Shell } = await import(${JSON.stringify(new URL('../../../src/workspace/shell/shell.ts', import.meta.url))});
    const folder = ${JSON.stringify(folder)};
    const open = () => new Shell({ env: process.env, outputFolder: folder });
    ${body}`;
  const host = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script]);
  onTestFinished(() => void host.kill('SIGKILL'));
  return host;
}

test.each(['runs out of work', 'SIGINT', 'SIGKILL'])('no process outlives a host that ends: %s', async (way) => {
  const folder = scratchFolder();
  const host = startHost(folder, `await open().start(${JSON.stringify(FAMILY)}, folder); process.stdin.resume();`);
  const pids = await listedPids(folder, CHILDREN.length);
  if (way.startsWith('SIG')) host.kill(way);
  else host.stdin.end();
  await once(host, 'exit');
  await eventually(() => pids.filter(isRunning)).toEqual([]);
});

test('fifty sessions raise no warning and leave no descriptor or listener', async () => {
  const host = startHost(
    scratchFolder(),
    `const { readdirSync } = await import('node:fs');
    const session = async () => {
      const shell = open();
      const wait = { timeout: 20000, signal: new AbortController().signal, showOutput() {} };
      for (const command of ['true', 'sleep 600 &', 'true']) await (await shell.start(command, folder)).wait(wait);
      return shell;
    };
    const held = async () => {
      await new Promise((resolve) => setTimeout(resolve, 100));
      return readdirSync('/dev/fd').length + process.listenerCount('exit');
    };
    await (await session()).close();
    const before = await held();
    const shells = await Promise.all(Array.from({ length: 50 }, session));
    await Promise.all(shells.map((shell) => shell.close()));
    const leaked = (await held()) - before;
    console.log('leaked ' + leaked);`,
  );
  const [output, errors] = await Promise.all([host.stdout.toArray(), host.stderr.toArray()]);
  expect(output.join('') + errors.join('')).toBe('leaked 0\n');
});
