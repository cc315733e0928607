import { appendFileSync, truncateSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bytesRead } from '../../bench/support/bytes-read.js';
import { listChats } from '../../src/store/chat-list.js';
import { Journal } from '../../src/store/journal.js';
import { scratchFolder } from '../support/scratch.js';

function chat(home, id, time, ...texts) {
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(time);
  const journal = new Journal(home, id, ['/project']);
  journal.acquire();
  for (const [index, text] of texts.entries()) {
    vi.setSystemTime(time + index);
    journal.append({ type: 'user', text });
  }
  journal.release();
  return journal.path;
}

test('chats come latest first, by their own times, with the first prompt as the title', async () => {
  const home = scratchFolder();
  expect(await listChats(home, '/project')).toEqual([]);
  utimesSync(chat(home, 'new', 2000, ' Say "hi"\n\tto C:\\me '), 1, 1);
  appendFileSync(chat(home, 'old', 1000, '😀\u0001'.repeat(50_000), 'Again'), '{"id":3,"par');
  chat(home, 'unused', 3000);
  expect(await listChats(home, '/project')).toEqual([
    { id: 'new', title: 'Say "hi" to C:\\me', createdAt: 2000, updatedAt: 2000 },
    { id: 'old', title: `${'😀\u0001'.repeat(39)}😀…`, createdAt: 1000, updatedAt: 1001 },
  ]);
  expect(await listChats(home, '/other')).toEqual([]);
});

test('a journal too large to read whole is listed', async () => {
  const home = scratchFolder();
  const path = chat(home, 'huge', 1000, 'Start');
  truncateSync(path, 3 * 2 ** 30);
  appendFileSync(path, '\n{"id":9,"parent":8,"time":5000,"type":"notice","text":""}\n');
  expect(await listChats(home, '/project')).toMatchObject([{ title: 'Start', updatedAt: 5000 }]);
});

test.runIf(process.platform === 'linux')('no journal is read whole to list it', async () => {
  const home = scratchFolder();
  for (const id of 'abcd') chat(home, id, 1000, 'long '.repeat(200_000), 'Again');
  const bytes = await bytesRead(async () => expect(await listChats(home, '/project')).toHaveLength(4));
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(4 * 40_000);
});
