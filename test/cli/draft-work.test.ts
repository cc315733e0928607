import { expect, test } from 'vitest';
import { edit, read, shell } from '../app/draft/support.js';
import { builtPackage } from '../sdk/built.js';
import { gate, textIn } from '../sdk/support.js';
import { say } from '../support/model-server.js';
import { collect, startQuery } from '../support/task.js';
import { withBubblewrap } from '../workspace/sandbox/support.js';
import { project } from './support.js';

const built = builtPackage();

withBubblewrap('a draft in the executable', () => {
  test('outlasts kill -9, and goes on as a draft without the flag, in yolo too', async () => {
    const { open, opened } = gate();
    const steps = [edit('a.txt', 'one', 'two'), shell('echo made > b.txt'), () => open()];
    const { start, run, server, cwd } = await project(built.cli, steps, { 'a.txt': 'one\n' });
    const { child, ended } = start(['--draft', 'Work.']);
    child.stdin.end();
    await opened;
    child.kill('SIGKILL');
    await ended;

    server.script(shell('cat a.txt b.txt; rm a.txt'), say('Done.'));
    expect((await run(['--continue', '--yolo', 'Go on.'])).code).toBe(0);
    expect(server.toolResults().at(-1)).toBe('two\nmade');
    expect(server.bodies.at(-1)).not.toMatch(/fresh copy|The user has edited/);
    expect([textIn(cwd, 'a.txt'), textIn(cwd, 'b.txt')]).toEqual(['one\n', undefined]);
  });

  test('is started by the library in a child process, and resumed in its own', async () => {
    const steps = [edit('a.txt', 'one', 'two'), say('Done.'), read('a.txt'), say('Done.')];
    const { server, cwd, home } = await project(built.cli, steps, { 'a.txt': 'one' });
    const env = { DECKHAND_HOME: home };
    const first = startQuery(server, cwd, { env, draft: true, pathToQwenExecutable: built.cli });
    await collect(first);
    await collect(startQuery(server, cwd, { env, resume: first.getSessionId() }));
    expect([server.toolResults().at(-1), textIn(cwd, 'a.txt')]).toEqual(['two', 'one']);
  });
});
