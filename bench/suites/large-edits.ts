import { ok } from 'node:assert/strict';
import { DECKHAND } from '../agents/agents.js';
import { gapsOf, newStage, play } from '../agents/play.js';
import type { Figure, Suite } from '../support/figure.js';

const [SMALL, LARGE] = [4_750_000, 19_000_000];

interface Job {
  name?: string;
  content(bytes: number): string;
  old?: string;
  /** How the tool's result starts. */
  result?: string;
}

const filled = (unit: string, bytes: number): string => unit.repeat(bytes / Buffer.byteLength(unit));
const around = (unit: string) => (bytes: number) => `draft\n${filled(unit, bytes)}draft\n`;
const MISSED = 'Nothing was changed';

function notebook(bytes: number): string {
  const cell = { cell_type: 'code', metadata: {}, outputs: [], source: [`draft = 1\n${'#'.repeat(2000)}`] };
  return JSON.stringify({ nbformat: 4, metadata: {}, cells: Array(Math.floor(bytes / 2100)).fill(cell) });
}

/** Each job replaces all matches. */
const JOBS: Record<string, Job> = {
  'line ends': { content: around('\n') },
  'short CRLF lines': { content: around('a\r\n') },
  'one line': { content: around('word ') },
  'a match in every 2,000 bytes': { content: around(`draft\n${'some words\n'.repeat(182)}`) },
  'a notebook with a match in each cell': { name: 'a.ipynb', content: notebook },
  'line ends, no match': { content: around('\n'), old: 'absent', result: MISSED },
  'quotes, no match': { content: around('“'), old: 'absent', result: MISSED },
  'a long near miss': { content: around('a'), old: `${'a'.repeat(50_000)}b${'a'.repeat(50_000)}`, result: MISSED },
};

/** Edits of files near the limit of size, through query(). Four times the size may take about four times as long. */
export const run: Suite = async (scratch) => {
  async function measure(job: Job, bytes: number): Promise<{ ms: number; memoryMib: number }> {
    const { name = 'a.txt', content, old = 'draft', result = 'Changed' } = job;
    const stage = newStage(DECKHAND, process.execPath, scratch, { [name]: content(bytes) });
    const call = DECKHAND.edit(name, old, 'final');
    const calls = [{ ...call, arguments: { ...call.arguments, replace_all: true } }];
    const { sessions, memoryMib } = await play(stage, [{ prompt: 'Edit it.', calls, answer: ['Done.'] }]);
    const rounds = sessions[0]?.rounds ?? [];
    ok(rounds[1]?.result.includes(result), rounds[1]?.result);
    return { ms: gapsOf(rounds)[0] ?? Number.NaN, memoryMib };
  }

  const figures: Figure[] = [];
  for (const [name, job] of Object.entries(JOBS)) {
    const [small, large] = [await measure(job, SMALL), await measure(job, LARGE)];
    figures.push(
      { name: `19 MB of ${name}, ms`, value: large.ms },
      { name: '  ÷ a quarter of the size', value: large.ms / small.ms, atMost: 6 },
      { name: '  peak memory, MiB', value: large.memoryMib, atMost: 700 },
    );
  }
  return figures;
};
