import { ok } from 'node:assert/strict';
import { DECKHAND } from '../agents/agents.js';
import { pathOf, projectOf, scriptOf } from '../agents/jobs.js';
import { gapsOf, newStage, play } from '../agents/play.js';
import type { Suite } from '../support/figure.js';

interface PerRound {
  ms: number;
  kib: number;
}

/** A session of 2,000 rounds against one of 200. Each reads a file and then edits it, with undo on. */
export const run: Suite = async (scratch) => {
  const short = await session(200, scratch);
  const long = await session(2000, scratch);
  return [
    { name: '200 rounds: time per round, ms', value: short.ms },
    { name: '2,000 rounds: time per round, ms', value: long.ms },
    { name: '200 rounds: mean request, KiB', value: short.kib },
    { name: '2,000 rounds: mean request, KiB', value: long.kib },
    { name: 'growth of time ÷ growth of size', value: long.ms / short.ms / (long.kib / short.kib), atMost: 1 },
  ];
};

async function session(length: number, scratch: string): Promise<PerRound> {
  const stage = newStage(DECKHAND, process.execPath, scratch, projectOf(1000));
  const paths = Array.from({ length: length / 2 }, (_, file) => pathOf(file));
  const calls = paths.flatMap((path) => [DECKHAND.read(path), DECKHAND.edit(path, 'draft', 'final')]);
  const { sessions } = await play(stage, [scriptOf(calls)], { checkpoints: true });
  const rounds = sessions.flatMap((played) => played.rounds);
  ok(rounds.filter(({ result }) => result.includes('Changed')).length === paths.length);
  return { ms: mean(gapsOf(rounds)), kib: mean(rounds.map(({ requestBytes }) => requestBytes)) / 1024 };
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
