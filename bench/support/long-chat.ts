// Writes a made-up chat with the product's own journal and ledger, far faster than a session could play it.
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../src/checkpoints/store/blobs.js';
import { type Change, Ledger } from '../../src/checkpoints/store/ledger.js';
import type { State } from '../../src/checkpoints/store/state.js';
import { chatFolder } from '../../src/checkpoints/store/storage.js';
import type { ToolDetail } from '../../src/protocol/details.js';
import { Journal } from '../../src/store/journal.js';

const STEPS_PER_TURN = 5;
const TURNS_PER_COMPACTION = 8;
const usage = { inputTokens: 40_000, cachedTokens: 38_000, outputTokens: 200 };
const reply = { type: 'assistant', model: 'scripted', thinking: '', usage } as const;

export const LAST_ANSWER = 'That is done, and the tests pass.';

/** A chat of at least `bytes`. Each step of a turn is four rounds: a search, a read, an edit and a command. */
export function writeChat(home: string, root: string, bytes: number, { checkpoints = false } = {}): Journal {
  const journal = new Journal(home, randomUUID(), [root]);
  const ledger = checkpoints ? new Ledger(chatFolder(home, journal.sessionId)) : undefined;
  const prompts: string[] = [];
  journal.acquire();
  while (statSync(journal.path).size < bytes) {
    if (prompts.length > 0 && prompts.length % TURNS_PER_COMPACTION === 0) {
      const summary = codeLines(30).join('\n');
      const keptIds = journal.records.slice(-12, -1).map(({ id }) => id);
      journal.append({ type: 'compaction', summary, text: [...prompts, summary].join('\n\n'), keptIds, usage });
    }
    const text = `Task ${prompts.length}: make the totals of the cart round to whole cents.`;
    prompts.push(text);
    journal.append({ type: 'user', text });
    for (let step = 0; step < STEPS_PER_TURN; step++) writeStep(journal, ledger, root, `src/module${step}.ts`);
    journal.append({ ...reply, text: LAST_ANSWER, calls: [] });
    const rounds = 4 * STEPS_PER_TURN + 1;
    journal.append({ type: 'turn_end', outcome: 'done', rounds, usage, durationMs: 60_000, modelMs: 50_000 });
    ledger?.add([{ type: 'announced' }]);
  }
  journal.release();
  return journal;
}

function writeStep(journal: Journal, ledger: Ledger | undefined, root: string, label: string): void {
  const round = (tool: string, input: object, text: string, detail: ToolDetail): void => {
    const call = { id: `call_${randomUUID()}`, name: tool, arguments: JSON.stringify(input) };
    journal.append({ ...reply, text: 'Next I will look at this.', calls: [call] });
    journal.append({ type: 'tool_result', callId: call.id, tool, status: 'ok', subject: label, text, detail });
  };
  const path = join(root, label);
  const [few, many] = [codeLines(15).join('\n'), codeLines(120).join('\n')];
  const hunks = [{ oldStart: 1, newStart: 1, lines: codeLines(12) }];
  const diff = { path, label, created: false, added: 3, removed: 3, hunks, omittedLines: 0, whitespaceOnly: false };
  const edit = { file_path: label, old_string: codeLines(3).join('\n'), new_string: codeLines(4).join('\n') };

  round('grep_search', { pattern: 'total' }, few, { kind: 'summary', summary: '15 matches' });
  round('read_file', { file_path: label }, many, { kind: 'summary', summary: '120 lines', path });
  round('edit', edit, `Changed ${label}.`, { kind: 'diff', files: [diff] });
  round('run_shell_command', { command: 'npm test' }, few, {
    kind: 'command',
    output: few,
    exitCode: 0,
    ending: 'exited',
  });

  const { turn } = journal;
  const change: Change = { type: 'change', id: randomUUID(), turn, by: 'edit', path, before: file(), after: file() };
  const marks = [{ root, slot: 0, snapshot: randomUUID() }];
  ledger?.add([{ type: 'writing', steps: [change] }, change, { type: 'settled' }]);
  ledger?.add([{ type: 'running', turn, since: Date.now(), marks }, { type: 'settled' }]);
}

function codeLines(count: number): string[] {
  return Array.from({ length: count }, (_, line) => `  const total${line} = sum(items, "price") * rate;`);
}

function file(): State {
  return { kind: 'file', hash: hashOf(randomUUID()), mode: 0o644, inode: 1 };
}
