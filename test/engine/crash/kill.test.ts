import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { journalPath } from '../../../src/store/home.js';
import { clearLeftovers, temporaryBeside, writeRescue } from '../../../src/workspace/files/leftovers.js';
import { chat, edit, pausedCommand, sh, treeOf, write } from '../../checkpoints/support.js';
import { modelServer, say, together } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { childStarter } from './support.js';

const RUNS = Number(process.env.CRASH_RUNS ?? 6);
const big = (first) => [first, ...Array(40).fill('filler, so that a write takes a while '.repeat(400))].join('\n');
const INITIAL = { small: 'v0\n', large: big('v0'), linked: big('v0 and more'), doomed: 'doomed\n', from: 'moved\n' };
/** Each content that a file may have. Null is none. */
const WHOLE = {
  small: ['v0\n', 'v1\n', 'v2\n'],
  large: ['v0', 'v1 longer', 'v2'].map(big),
  linked: ['v0 and more', 'v1'].map(big),
  'new/deep/file': [null, big('new')],
  doomed: ['doomed\n', null],
  from: ['moved\n', null],
  to: [null, 'moved\n'],
};
const MARK = randomUUID();
const TASK = [
  together(edit('small', 'v0', 'v1'), edit('large', 'v0', 'v1 longer')),
  sh(`rm doomed; : ${MARK}`),
  write('new/deep/file', big('new')),
  edit('linked', 'v0 and more', 'v1'),
  sh(`mv from to; : ${MARK}`),
  together(edit('large', 'v1 longer', 'v2'), edit('small', 'v1', 'v2')),
  say('Done.'),
];
/** A kill comes some milliseconds after a tool has started, or as a temporary file appears. */
const killPoint = fc.oneof(
  fc.record({ tool: fc.integer({ min: 1, max: 8 }), delay: fc.integer({ min: 0, max: 60 }) }),
  fc.record({ temporary: fc.integer({ min: 1, max: 5 }), delay: fc.integer({ min: 0, max: 3 }) }),
);
const start = childStarter();

function tornFiles(cwd) {
  const contentOf = (path) => (fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : null);
  return Object.keys(WHOLE).filter((name) => !WHOLE[name].includes(contentOf(join(cwd, name))));
}
const temporaries = (cwd) => Object.keys(treeOf(cwd)).filter((name) => name.includes('.deckhand-'));

describe.runIf(process.platform !== 'win32')('after SIGKILL', () => {
  const points = fc.sample(killPoint, { seed: 9, numRuns: RUNS, unbiased: true });
  test.each(points)('files are whole, and the session resumes twice and can undo: %j', async (point) => {
    const cwd = scratchFolder(INITIAL);
    const options = { folders: [cwd], home: scratchFolder(), id: randomUUID() };
    fs.linkSync(join(cwd, 'linked'), join(cwd, 'linked too'));
    const before = treeOf(cwd);
    const { child, exited } = start(await modelServer(...TASK), options);
    const kill = () => (point.delay ? setTimeout(() => child.kill('SIGKILL'), point.delay) : child.kill('SIGKILL'));
    const [names, tools] = [new Set(), []];
    child.on('message', (type) => type === 'tool_start' && tools.push(type) === point.tool && kill());
    const watcher = fs.watch(
      cwd,
      (_, name) => name.endsWith('.tmp') && names.add(name).size === point.temporary && kill(),
    );
    const [, signal] = await exited.finally(() => watcher.close());
    expect(tornFiles(cwd)).toEqual([]);
    if (process.env.CRASH_RUNS)
      console.log(
        `killed=${signal !== null} leftover=${temporaries(cwd).length > 0} torn=${tornFiles(cwd).length > 0}`,
      );
    // A command outlives the process that started it.
    const running = () => execFileSync('ps', ['-Awwo', 'args'], { encoding: 'utf8' });
    await expect.poll(running, { timeout: 10_000 }).not.toMatch(new RegExp(`${MARK}|${options.id}`));

    await (await chat({}, options)).turn();
    expect([tornFiles(cwd), temporaries(cwd)]).toEqual([[], []]);
    const { session, turn } = await chat({}, options);
    await turn();
    // The changes of a command that was cut off are uncertain.
    expect((await session.undo(undefined, { all: true })).conflicts).toEqual([]);
    expect(treeOf(cwd)).toEqual(before);
  });

  test('what a command made before the crash is uncertain, and what it deleted comes back', async () => {
    const { session, cwd, home, at } = await chat({ a: 'a' }, { id: randomUUID() });
    const command = pausedCommand('mv a b', async () => {
      child.kill('SIGKILL');
      await exited;
    });
    const { child, exited } = start(await modelServer(command), { folders: [cwd], home, id: session.id });
    await exited;
    expect(await session.undo()).toMatchObject({ restored: [at('a')], uncertain: [at('b')] });
  });

  test('a second process is told that the chat is in use, and takes over with all of its history', async () => {
    const second = await chat({ a: 'a', b: 'b' }, { id: randomUUID() });
    const options = { folders: [second.cwd], home: second.home, id: second.session.id };
    const refusals = [];
    const command = pausedCommand('rm b', async () => {
      refusals.push((await second.session.prompt({ text: 'Me too.' })).failure?.message);
      refusals.push(await second.session.undo().catch(({ message }) => message));
      child.kill('SIGKILL');
      await exited;
    });
    const { child, exited } = start(await modelServer(edit('a', 'a', 'A'), command), options);
    await exited;
    expect(refusals).toEqual([expect.stringContaining('in use'), expect.stringContaining('in use')]);
    fs.appendFileSync(journalPath(second.home, second.cwd, options.id), '{"id":99,"type":"assis');
    // As if the crash were a minute ago.
    const then = new Date(Date.now() - 60_000);
    fs.utimesSync(join(second.home, 'checkpoints/chats', options.id), then, then);
    second.save('later', 'mine');

    expect((await second.turn()).files).toMatchObject([{ label: 'a' }, { label: 'b', change: 'deleted' }]);
    expect(second.server.toolResults()).toEqual(['Changed a.', expect.stringContaining('cut off')]);
    await second.session.undo();
    expect(['a', 'b', 'later'].map(second.read)).toEqual(['a', 'b', 'mine']);
    const third = await modelServer(say('Still here.'));
    await start(third, options).exited;
    expect(third.requests[0].messages.filter(({ content }) => content?.endsWith('Go.'))).toHaveLength(3);
  });

  test("another process's edit is not taken for a command's", async () => {
    const { session, turn, cwd, home, read, at } = await chat({ a: 'a', b: 'b' });
    const server = await modelServer(edit('a', 'a', 'A'), say('Done.'));
    await turn(pausedCommand('rm b', () => start(server, { folders: [cwd], home }).exited));
    expect((await session.undo()).restored).toEqual([at('b')]);
    expect(read('a')).toBe('A');
  });
});

test.each([
  ['half overwritten', 'old old', 'NEW NEW', 'NEW old', 'NEW NEW'],
  ['not yet cut', 'old old', 'NEW', 'NEW old', 'NEW'],
  ['half grown', 'old', 'NEW NEW', 'old N', 'NEW NEW'],
  [
    'new only in its second sector',
    'o'.repeat(900),
    'N'.repeat(900),
    'o'.repeat(512).padEnd(900, 'N'),
    'N'.repeat(900),
  ],
  ['longer, by zeros', 'old', 'NEW NEW', 'old\0\0\0\0', 'NEW NEW'],
  ['untouched', 'old', 'NEW', 'old', 'old'],
  ['saved since', 'old old', 'NEW NEW', 'NEW own', 'NEW own'],
])('a file that is %s after a write in place ends up whole', (_, original, wanted, found, expected) => {
  const folder = scratchFolder({ é: found });
  writeRescue(temporaryBeside(join(folder, 'é')), 'é', Buffer.from(original), Buffer.from(wanted));
  clearLeftovers(folder, process.pid);
  expect(fs.readdirSync(folder)).toEqual(['é']);
  expect(fs.readFileSync(join(folder, 'é'), 'utf8')).toBe(expected);
});
