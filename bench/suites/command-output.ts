import { ok } from 'node:assert/strict';
import { DECKHAND } from '../agents/agents.js';
import { gapsOf, newStage, play } from '../agents/play.js';
import type { Figure, Suite } from '../support/figure.js';
import { median } from '../support/timing.js';

const BYTES = 200_000_000;
const ROUNDS = 3;

/** Commands that print for ever. */
const FLOODS = {
  'many lines': "yes 'compiled module 4711 in 12 ms, with no warnings'",
  'one line': "yes 'compiled module 4711,' | tr -d '\\n'",
  'progress bars': String.raw`yes "$(printf '\033[K\033[32m42%%\033[0m [=========>          ] 4711 of 9000')" | tr '\n' '\r'`,
  'coloured lines, not ASCII': String.raw`yes "$(printf '\033[32m✓\033[0m 合計 is right \033[2m(12 ms)\033[0m\r')"`,
};

/** The peak memory of a new process whose query() runs one loud command, over that of one with a quiet command. */
export const run: Suite = async (scratch) => {
  const stage = newStage(DECKHAND, process.execPath, scratch, {});

  async function measure(flood: string, bytes: number): Promise<{ memoryMib: number; ms: number }> {
    const calls = [DECKHAND.run(`${flood} | head -c ${bytes} && printf '\\n\\nall %s' printed`)];
    const { sessions, memoryMib } = await play(stage, [{ prompt: 'Build it.', calls, answer: ['Done.'] }]);
    const rounds = sessions[0]?.rounds ?? [];
    ok(rounds[1]?.result.endsWith('all printed'), 'The end of the output did not reach the model.');
    return { memoryMib, ms: gapsOf(rounds)[0] ?? Number.NaN };
  }

  const figures: Figure[] = [];
  for (const [name, flood] of Object.entries(FLOODS)) {
    const [added, times]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const [quiet, loud] = [await measure(flood, 100), await measure(flood, BYTES)];
      added.push(loud.memoryMib - quiet.memoryMib);
      times.push(loud.ms);
    }
    figures.push(
      { name: `200 MB of ${name}, added MiB`, value: median(added), atMost: 50 },
      { name: `200 MB of ${name}, ms`, value: median(times) },
    );
  }
  return figures;
};
