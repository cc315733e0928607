import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { isObject, parseJson } from '../models/json.js';
import { literalSource } from '../protocol/literal-source.js';
import { currentBranch } from './journal-format.js';
import { splitLines } from './json-lines.js';

const RECORD_START = /^\{"id":(\d+),"parent":(?:(\d+)|null),"time":\d+,"type":"(\w+)"/;
const RECORD_START_BYTES = 100;

/** The ids of the chats in `folder` that show a message of the user or the model with `text`, in any letter case. */
export async function chatsThatMention(
  text: string,
  folder: string,
  ripgrep: string,
  signal: AbortSignal,
): Promise<string[]> {
  const wanted = new RegExp(literalSource(text), 'iu');
  const ids: string[] = [];
  for (const path of await journalsThatHold(text, folder, ripgrep, signal)) {
    // It may just have been deleted.
    const bytes = await readFile(path, { signal }).catch(() => undefined);
    if (bytes && shows(bytes, wanted)) ids.push(basename(path, '.jsonl'));
  }
  return ids;
}

/** Quick, but it also finds the text in an attachment or on a discarded branch. */
function journalsThatHold(text: string, folder: string, ripgrep: string, signal: AbortSignal): Promise<string[]> {
  const stored = literalSource(JSON.stringify(text).slice(1, -1));
  const pattern = String.raw`"type":"(user|assistant)",.*?"text":"([^"\\]|\\.)*${stored}`;
  const flags = ['--no-config', '--no-ignore', '--text', '--files-with-matches', '--ignore-case'];
  // ripgrep also fails when it finds nothing, so its output alone counts.
  return new Promise((resolve) => {
    execFile(ripgrep, [...flags, '--regexp', pattern, folder], { signal }, (_, paths) =>
      resolve(paths.split(/\r?\n/).filter(Boolean)),
    );
  });
}

/** Only messages are parsed, as most of a journal is the output of tools. */
function shows(journal: Buffer, wanted: RegExp): boolean {
  const records = splitLines(journal).flatMap((line) => {
    const [, id, parent, type] = RECORD_START.exec(line.toString('latin1', 0, RECORD_START_BYTES)) ?? [];
    return id ? [{ id: Number(id), parent: parent ? Number(parent) : null, type, line }] : [];
  });
  return currentBranch(records).some(({ type, line }) => {
    const message = type === 'user' || type === 'assistant' ? parseJson(line.toString()) : undefined;
    return isObject(message) && wanted.test(String(message.text));
  });
}
