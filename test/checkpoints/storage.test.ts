import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hashOf } from '../../src/checkpoints/store/blobs.js';
import { Ledger } from '../../src/checkpoints/store/ledger.js';
import { LIMITS } from '../../src/checkpoints/store/limits.js';
import { Mirror } from '../../src/checkpoints/store/mirror.js';
import * as storage from '../../src/checkpoints/store/storage.js';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { scratchFolder } from '../support/scratch.js';
import { chat, edit, sh, treeOf } from './support.js';

const posix = test.runIf(process.platform !== 'win32');
const { signal } = new AbortController();

function openMirror(root, limits, home = scratchFolder()) {
  const mirror = new Mirror(root, { home, limits: { ...LIMITS, ...limits } });
  mirror.open();
  onTestFinished(() => mirror.close());
  return mirror;
}
const kept = (differences) =>
  differences.filter(({ node }) => node.seen?.offset >= 0).map(({ node }) => basename(node.path));

posix('in the home folder it covers edits alone, and says so once', async () => {
  const { session, turn, cwd, entries, read, home } = await chat({ a: 'a' });
  vi.stubEnv('HOME', cwd);
  onTestFinished(() => vi.unstubAllEnvs());
  await turn(sh('echo b > b'), edit('a', 'a', 'A'), sh('echo c > c'));
  expect(entries('notice')).toMatchObject([{ text: expect.stringContaining('home folder') }]);
  expect(fs.existsSync(storage.mirrorsFolder(home))).toBe(false);
  await session.undo();
  expect(read('a') + read('b')).toBe('ab\n');
});

posix('a command that only reads takes no snapshot', async () => {
  const { turn, home } = await chat({ a: 'a' });
  await turn(sh('ls | wc -l'));
  expect(fs.existsSync(join(home, 'checkpoints'))).toBe(false);
  expect((await turn(sh('ls > a'))).files).toHaveLength(1);
});

posix('needs no git, is private, and is freed with its chat', async () => {
  const { session, turn, cwd, home, read } = await chat({ '.env': 'secret' }, { env: { PATH: '' } });
  await turn(sh('echo gone > .env'));
  await session.undo();
  expect(read('.env')).toBe('secret');
  const stored = () => Object.values(treeOf(join(home, 'checkpoints')));
  expect(stored().join()).toContain('secret');
  expect(stored().filter((entry) => !/^\d+00 /.test(entry))).toEqual([]);
  await storage.deleteCheckpoints(home, session.id, [cwd]);
  expect(stored().join()).not.toContain('secret');
});

test('an edit lands, and the user is told once, if no checkpoint can be saved', async () => {
  const { turn, entries, read } = await chat({ a: 'a' }, { home: scratchFolder({ checkpoints: '' }) });
  await turn(edit('a', 'a', 'b'), edit('a', 'b', 'c'));
  expect(read('a')).toBe('c');
  expect(entries('notice')).toMatchObject([{ text: expect.stringContaining('cannot be undone') }]);
});

posix('the ledger and both contents are flushed before an edit is written, in three flushes', async () => {
  const handle = await fs.promises.open(import.meta.filename);
  await handle.close();
  const { sync } = handle;
  const flushed = [];
  const spy = vi.spyOn(Object.getPrototypeOf(handle), 'sync').mockImplementation(async function () {
    await sync.call(this);
    flushed.push(fs.fstatSync(this.fd).ino);
  });
  onTestFinished(() => spy.mockRestore());
  const atWrite = [];
  class WatchedFiles extends DiskFiles {
    write(...args) {
      atWrite.push(flushed.splice(0));
      return super.write(...args);
    }
  }
  const { session, turn, home } = await chat({ a: 'a' }, { files: new WatchedFiles() });
  await turn(edit('a', 'a', 'b'), edit('a', 'b', 'c'));
  const inodeOf = (name) => fs.statSync(join(storage.chatFolder(home, session.id), name)).ino;
  const needs = (...texts) => ['ledger.jsonl', 'blobs', ...texts.map((text) => `blobs/${hashOf(text)}`)].map(inodeOf);
  expect(atWrite[0]).toEqual(expect.arrayContaining(needs('a', 'b')));
  expect(atWrite[1].toSorted()).toEqual(needs('c').toSorted());
});

test('a mirror keeps the smallest files that fit, and refuses too many', async () => {
  const root = scratchFolder({ a: 'x'.repeat(90), b: 'x'.repeat(30), c: 'x'.repeat(40) });
  expect(kept(await openMirror(root, { mirrorBytes: 100 }).update(signal))).toEqual(['b', 'c']);
  await expect(openMirror(root, { entries: 3 }).update(signal)).rejects.toThrow('over 3 files');
});

test('a mirror copies later what there was no time for, and starts afresh if its bytes are lost', async () => {
  const [root, home] = [scratchFolder({ a: 'old' }), scratchFolder()];
  const use = async (limits) => {
    const mirror = openMirror(root, limits, home);
    await mirror.update(signal);
    mirror.close();
    return fs.readFileSync(pack, 'utf8');
  };
  const pack = `${storage.mirrorPrefix(home, root)}0/bytes`;
  expect(await use({ copyMs: -1 })).toBe('');
  expect(await use()).toBe('old');
  expect(await use()).toBe('old');
  fs.truncateSync(pack);
  expect(await use()).toBe('old');
});

test('a chat over its limit loses its oldest turns, and says so when they are asked for', async () => {
  const { session, turn, home, read } = await chat({ a: '1'.repeat(100) });
  const first = await turn(edit('a', read('a'), '2'.repeat(100)));
  await turn(edit('a', read('a'), '3'.repeat(100)));
  const ledger = new Ledger(storage.chatFolder(home, session.id));
  ledger.catchUp();
  expect(ledger.trim(250)).toBe(true);
  expect(ledger.blobs.bytes).toBe(200);
  await expect(session.undo(first.turn)).rejects.toThrow('no longer kept');
  await session.undo();
  expect(read('a')).toBe('2'.repeat(100));
});

test('pruning takes the expired, then mirrors, then the oldest chats, and spares those in use', async () => {
  const home = scratchFolder();
  const idleDays = { 'chats/expired': 40, 'mirrors/m': 1, 'chats/old': 9, 'chats/recent': 2, 'chats/busy': 0 };
  for (const [name, days] of Object.entries(idleDays)) {
    const folder = join(home, 'checkpoints', name);
    fs.mkdirSync(folder, { recursive: true });
    storage.noteSize(folder, 10);
    const time = new Date(Date.now() - days * 86_400_000);
    for (const path of [join(folder, 'size'), folder]) fs.utimesSync(path, time, time);
  }
  const names = Object.keys(idleDays);
  for (const [totalBytes, gone] of [
    [100, 1],
    [30, 2],
    [20, 3],
    [0, 4],
  ]) {
    await storage.prune(home, { ...LIMITS, totalBytes });
    expect(names.filter((name) => fs.existsSync(join(home, 'checkpoints', name)))).toEqual(names.slice(gone));
  }
});
