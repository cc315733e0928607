import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { hasCode } from '../workspace/files/file-errors.js';
import { readChatName, readChatTitle, titleOf } from './chat-name.js';
import { sessionsFolder } from './home.js';
import { Pacer } from './pacer.js';
import { UNSENT_SUFFIX, UnsentStore } from './unsent.js';

const END_BYTES = 16_384;
// Matched in the raw text, as the first prompt may be longer than what is read. No JSON string can hold a bare quote.
const FIRST_PROMPT =
  /^\{"id":\d+,"parent":\w+,"time":\d+,"type":"user",.*?"text":"((?:[^"\\\n]|\\u[\da-f]{4}|\\["\\bfnrt/])*)/m;
const HEADER_TIME = /^\{"type":"header".*"time":(\d+)/m;
const DRAFT_HEADER = /^\{"type":"header".*"draft":true/m;
const RECORD_TIME = /^\{"id":\d+,"parent":\w+,"time":(\d+),/gm;

export interface ChatSummary {
  id: string;
  /** The name that the user gave it, or else the start of the first prompt. */
  title: string;
  /** Milliseconds since 1970. */
  createdAt: number;
  updatedAt: number;
  /** It works in a draft. */
  draft?: true;
}

/** The chats of a workspace, the latest first. Only the two ends of each journal are read. */
export async function listChats(home: string, root: string | undefined): Promise<ChatSummary[]> {
  const folder = sessionsFolder(home, root);
  const names = new Set(existsSync(folder) ? readdirSync(folder) : []);
  const chats: ChatSummary[] = [];
  const pacer = new Pacer();
  for (const name of names) {
    if (pacer.due) await pacer.pause();
    const path = join(folder, name);
    const chat = name.endsWith('.jsonl') ? summaryOf(path) : undefined;
    const given = names.has(`${name}.name`) ? readChatName(path) : undefined;
    const edited = names.has(`${name}.title`) ? readChatTitle(path) : undefined;
    if (chat) chats.push({ ...chat, title: given ?? edited ?? chat.title });
  }
  return chats.sort((a, b) => b.updatedAt - a.updatedAt);
}

/** The chats that have unsent text and no prompt yet, each under the start of that text. */
export function listUnsentChats(home: string, root: string | undefined): ChatSummary[] {
  const folder = sessionsFolder(home, root);
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter((name) => name.endsWith(UNSENT_SUFFIX));
  return names.flatMap((name) => {
    const path = join(folder, basename(name, UNSENT_SUFFIX));
    const time = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs;
    if (time === undefined || summaryOf(path)) return [];
    const title = titleOf(new UnsentStore(path, () => undefined).read().input.text);
    return { id: basename(path, '.jsonl'), title, createdAt: time, updatedAt: time };
  });
}

/** Undefined for a journal without a prompt. */
function summaryOf(path: string): ChatSummary | undefined {
  const ends = endsOf(path);
  const prompt = ends && FIRST_PROMPT.exec(ends.head)?.[1];
  if (!ends || prompt === undefined) return undefined;
  const createdAt = Number(HEADER_TIME.exec(ends.head)?.[1] ?? ends.modifiedAt);
  const lastTime = Number([...ends.tail.matchAll(RECORD_TIME)].at(-1)?.[1] ?? ends.modifiedAt);
  const title = titleOf(unescaped(prompt));
  const draft = DRAFT_HEADER.test(ends.head) && ({ draft: true } as const);
  // A fork's records are older than the fork.
  return { id: basename(path, '.jsonl'), title, createdAt, updatedAt: Math.max(createdAt, lastTime), ...draft };
}

/** Undefined if it has just been deleted, or is a folder. */
function endsOf(path: string): { head: string; tail: string; modifiedAt: number } | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const { size, mtimeMs } = fstatSync(file);
    const head = textAt(file, 0);
    return { head, tail: size > END_BYTES ? textAt(file, size - END_BYTES) : head, modifiedAt: Math.floor(mtimeMs) };
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'EISDIR')) return undefined;
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function textAt(file: number, position: number): string {
  const buffer = Buffer.allocUnsafe(END_BYTES);
  return buffer.toString('utf8', 0, readSync(file, buffer, { position }));
}

function unescaped(escaped: string): string {
  // A crash can leave raw NUL bytes, which JSON refuses.
  return JSON.parse(`"${escaped.replace(/\p{Cc}/gu, '')}"`);
}
