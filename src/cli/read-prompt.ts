import { fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { Flags } from './flags.js';
import { decodeText, tell } from './stdio.js';

const MAX_INPUT_MB = 10;
const PATIENCE_MS = 2000;

/** What is piped in, a blank line, then the task. */
export async function readPrompt(flags: Flags, words: string[]): Promise<string> {
  if (flags.prompt !== undefined && words.length > 0)
    throw new Error('Give the task as an argument or with --prompt, not both.');
  const task = (flags.prompt ?? words.join(' ')).trim();
  const piped = isatty(0) ? '' : await decodeText('The input', await readStdin(task !== ''));
  const prompt = [piped.trimEnd(), task].filter(Boolean).join('\n\n');
  if (prompt === '') throw new Error('There is no task. Try: deckhand "explain this project", or deckhand --help.');
  return prompt;
}

/** A shell's pipe is waited for, however slow. A socket is what a parent program leaves open when it has nothing to say. */
function readStdin(hasTask: boolean): Promise<Buffer> {
  const { stdin } = process;
  const mayBeIdle = hasTask && fstatSync(0).isSocket();
  const chunks: Buffer[] = [];
  let size = 0;
  const silence = setTimeout(() => setImmediate(onSilence), PATIENCE_MS);
  function onSilence(): void {
    if (size > 0 || stdin.destroyed) return;
    tell(mayBeIdle ? 'Nothing came on stdin. Going on without it.' : 'Waiting for stdin to end.');
    if (mayBeIdle) stdin.destroy();
  }
  return new Promise<Buffer>((resolve, reject) => {
    stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= MAX_INPUT_MB * 2 ** 20) return;
      reject(new Error(`The input is larger than ${MAX_INPUT_MB} MB. Save it as a file, and name that in the task.`));
      stdin.destroy();
    });
    for (const event of ['end', 'close']) stdin.on(event, () => resolve(Buffer.concat(chunks)));
    stdin.on('error', reject);
  }).finally(() => clearTimeout(silence));
}
