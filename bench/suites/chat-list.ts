import { copyFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listChats } from '../../src/store/chat-list.js';
import { journalPath } from '../../src/store/home.js';
import { bytesRead } from '../support/bytes-read.js';
import type { Figure, Suite } from '../support/figure.js';
import { writeChat } from '../support/long-chat.js';
import { median, timed } from '../support/timing.js';

const CHATS = 1000;
const JOURNAL_BYTES = 250_000;
const RUNS = 9;

/** Listing a folder's chats, beside only reading their journals. */
export const run: Suite = async (home) => {
  const root = join(home, 'project');
  const { path } = writeChat(home, root, JOURNAL_BYTES);
  for (let chat = 1; chat < CHATS; chat++) copyFileSync(path, journalPath(home, root, `chat-${chat}`));

  async function list(): Promise<void> {
    const titled = (await listChats(home, root)).filter(({ title }) => title.startsWith('Task 0:'));
    if (titled.length !== CHATS) throw new Error(`Only ${titled.length} chats were listed.`);
  }
  function readAll(): void {
    for (const name of readdirSync(dirname(path))) readFileSync(join(dirname(path), name), 'utf8');
  }

  const times = { list: [] as number[], readAll: [] as number[] };
  for (let count = 0; count < RUNS; count++) {
    times.list.push(await timed(list));
    times.readAll.push(await timed(readAll));
  }
  const figures: Figure[] = [
    { name: 'list 1,000 chats, ms', value: median(times.list) },
    { name: 'read them whole, ms', value: median(times.readAll) },
    { name: 'size of each journal, KiB', value: statSync(path).size / 1024 },
  ];
  if (process.platform === 'linux') {
    figures.push({ name: 'read of each to list it, KiB', value: (await bytesRead(list)) / CHATS / 1024, atMost: 33 });
  }
  return figures;
};
