import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { Agent } from './agents.js';
import { clock } from './drivers/clock.mjs';
import { instantModel, type Round, type Script } from './model.js';

/** Where an agent is measured, and on which Node. */
export interface Stage {
  agent: Agent;
  node: string;
  home: string;
  project: string;
}

export interface PlayedSession {
  rounds: Round[];
  startedAt: number;
  /** How many characters reached the caller as they came, and when the last did. */
  streamed: number;
  lastTextAt: number;
}

export interface Play {
  spawnedAt: number;
  sessions: PlayedSession[];
  /** The peak of the agent's process, and what its children held at the end. */
  memoryMib: number;
}

export function newStage(agent: Agent, node: string, scratch: string, files: Record<string, string>): Stage {
  const stage = { agent, node, home: folderOf(scratch, agent.homeFiles ?? {}), project: folderOf(scratch, files) };
  execFileSync('git', ['init', '--quiet'], { cwd: stage.project });
  return stage;
}

/** Plays each script as a session, one after the other, in a new process. `options` are those of query(). */
export async function play({ agent, node, home, project }: Stage, scripts: Script[], options = {}): Promise<Play> {
  let childrenKib = 0;
  const model = await instantModel(scripts, () => {
    if (scripts.some(({ calls }) => calls.length > 0)) childrenKib = memoryBelow(child.pid);
  });
  const job = {
    driver: agent.driver,
    library: agent.library,
    prompts: scripts.map(({ prompt }) => prompt),
    options: { ...agent.options, ...options },
  };
  const endpoint = { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'none', OPENAI_MODEL: 'instant' };
  const spawnedAt = clock();
  const child = fork(new URL('drivers/main.mjs', import.meta.url), [JSON.stringify(job)], {
    execPath: node,
    execArgv: [],
    cwd: project,
    env: { PATH: dirname(node) + delimiter + process.env.PATH, HOME: home, ...endpoint, ...agent.env },
  });
  let report: { sessions: Omit<PlayedSession, 'rounds'>[]; peakKib: number } | undefined;
  child.once('message', (message: NonNullable<typeof report>) => {
    report = message;
  });
  await once(child, 'close').finally(model.close);
  if (!report || scripts.some(({ calls }, index) => model.sessions[index]?.length !== calls.length + 1)) {
    throw new Error(`${agent.name} did not play its script to the end.`);
  }
  const sessions = report.sessions.map((session, index) => ({ ...session, rounds: model.sessions[index] ?? [] }));
  return { spawnedAt, sessions, memoryMib: (report.peakKib + childrenKib) / 1024 };
}

/** The time from each reply to the last byte of the next request. */
export function gapsOf(rounds: Round[]): number[] {
  return rounds.slice(1).map(({ askedAt }, index) => askedAt - (rounds[index] as Round).answeredAt);
}

function folderOf(scratch: string, files: Record<string, string>): string {
  const folder = mkdtempSync(join(scratch, 'folder-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

function memoryBelow(root: number | undefined): number {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n');
  const rows = table.map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent: number | undefined): number =>
    rows.reduce((sum, [pid, ppid, kib = 0]) => sum + (ppid === parent ? kib + below(pid) : 0), 0);
  return below(root);
}
