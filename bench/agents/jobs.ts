// What each agent is given to do. A job checks that the work was done, and gives its measures.
import { ok } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { median } from '../support/timing.js';
import type { Agent } from './agents.js';
import type { Call, Round, Script } from './model.js';
import { gapsOf, newStage, type PlayedSession, play, type Stage } from './play.js';

export const MEASURES = {
  start: 'process start to first request, ms',
  again: 'a further session, ms',
  read: 'gap around a read, ms',
  edit: 'gap around an edit, ms',
  command: 'gap around a command, ms',
  deltas: '20,000 text deltas, ms',
  memory: 'peak memory over 200 reads, MiB',
};
export type Measure = keyof typeof MEASURES;
type Job = (stage: Stage) => Promise<Partial<Record<Measure, number>>>;

const numbers = (count: number): number[] => [...Array(count).keys()];
export const pathOf = (file: number): string => `src/module${file}.ts`;
const textOf = (file: number): string => `// draft ${file}.\n${'export const total = 1 + 2;\n'.repeat(10)}`;
export const projectOf = (files: number): Record<string, string> =>
  Object.fromEntries(numbers(files).map((file) => [pathOf(file), textOf(file)]));
export const scriptOf = (calls: Call[], prompt = 'Do the first job.'): Script => ({ prompt, calls, answer: ['Done.'] });

const start: Job = async (stage) => {
  const { spawnedAt, sessions } = await play(stage, [scriptOf([]), scriptOf([], 'Do the second job.')]);
  const [first, second] = sessions as [PlayedSession, PlayedSession];
  return { start: openingOf(first).askedAt - spawnedAt, again: openingOf(second).askedAt - second.startedAt };
};

const read: Job = async (stage) => {
  const calls = numbers(200).map((file) => stage.agent.read(join(stage.project, pathOf(file))));
  const { rounds, memoryMib } = await playCalls(stage, calls);
  ok(rounds.slice(1).every(({ result }, file) => result.includes(`draft ${file}.`)));
  return { read: median(gapsOf(rounds)), memory: memoryMib };
};

/** Some agents edit only what they have read. */
const edit: Job = async (stage) => {
  const paths = numbers(50).map((file) => join(stage.project, pathOf(file)));
  const edits = paths.map((path) => stage.agent.edit(path, 'draft', 'final'));
  const { rounds } = await playCalls(stage, [...paths.map(stage.agent.read), ...edits]);
  ok(paths.every((path) => readFileSync(path, 'utf8').startsWith('// final')));
  return { edit: median(gapsOf(rounds).slice(paths.length)) };
};

const command: Job = async (stage) => {
  const calls = numbers(50).map((number) => stage.agent.run(`echo $((${number} + 7000))`));
  const { rounds } = await playCalls(stage, calls);
  const seen = rounds.slice(1).filter(({ result }, number) => result.includes(String(number + 7000))).length;
  ok(stage.agent.losesOutput ? seen > calls.length / 2 : seen === calls.length);
  return { command: median(gapsOf(rounds)) };
};

const deltas: Job = async (stage) => {
  const answer = numbers(20_000).map((number) => ` ${number}`);
  const { sessions } = await play(stage, [{ ...scriptOf([]), answer }], { includePartialMessages: true });
  const [session] = sessions as [PlayedSession];
  ok(session.streamed === answer.join('').length);
  return { deltas: session.lastTextAt - openingOf(session).answeredAt };
};

/** Runs every job `repeats` times, the agents in turn. Resolves to a function that gives the medians. */
export async function compare(
  agents: Agent[],
  { node, scratch, repeats }: { node: string; scratch: string; repeats: number },
): Promise<(agent: Agent, measure: Measure) => number> {
  const samples: { agent: Agent; measures: Awaited<ReturnType<Job>> }[] = [];
  const stageOf = (agent: Agent): Stage => newStage(agent, node, scratch, projectOf(200));
  // Not counted: it brings each program into the system's file cache.
  for (const agent of agents) await start(stageOf(agent));
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const job of [start, read, edit, command, deltas]) {
      for (const agent of repeat % 2 ? agents.toReversed() : agents) {
        samples.push({ agent, measures: await job(stageOf(agent)) });
      }
    }
  }
  return (agent, measure) =>
    median(samples.flatMap((sample) => (sample.agent === agent && sample.measures[measure]) || []));
}

/** The tokens of the system prompt and the tools. `options` are those of query(). */
export async function promptTokens(stage: Stage, options?: object): Promise<number> {
  const { sessions } = await play(stage, [scriptOf([])], options);
  return countTokens(openingOf(sessions[0] as PlayedSession).preamble ?? '');
}

async function playCalls(stage: Stage, calls: Call[]): Promise<{ rounds: Round[]; memoryMib: number }> {
  const { sessions, memoryMib } = await play(stage, [scriptOf(calls)]);
  return { rounds: sessions.flatMap(({ rounds }) => rounds), memoryMib };
}

function openingOf({ rounds }: PlayedSession): Round {
  return rounds[0] as Round;
}
