import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { LIMITS } from '../../src/checkpoints/store/limits.js';
import { Mirror } from '../../src/checkpoints/store/mirror.js';
import type { Suite } from '../support/figure.js';
import { median, timed } from '../support/timing.js';

const FILES = 50_000;
const CHANGED = 10;
const ROUNDS = 15;

/** A snapshot for undo beside `git status`, in one repository, with ten files changed before each. */
export const run: Suite = async (scratch) => {
  const root = join(scratch, 'project');
  const pathOf = (file: number): string => join(root, `package${file % 50}`, `module${file % 2500}`, `file${file}.ts`);
  const git = (args: string): unknown => execFileSync('git', args.split(' '), { cwd: root });
  const newMirror = (): Mirror => new Mirror(root, { home: join(scratch, 'home'), limits: LIMITS });

  for (let file = 0; file < FILES; file++) {
    mkdirSync(dirname(pathOf(file)), { recursive: true });
    writeFileSync(pathOf(file), `export const value = ${file};\n`.repeat(40));
  }
  // Git reads again any file that is as new as its index, which would flatter us.
  await setTimeout(1100);
  git('init -q');
  git('add -A');
  git('-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm files');

  const mirror = newMirror();
  const first = await timed(() => snapshot(mirror, FILES));
  const ours: number[] = [];
  const gits: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (let file = 0; file < CHANGED; file++) appendFileSync(pathOf(round * CHANGED + file), '// changed\n');
    gits.push(await timed(() => git('status')));
    ours.push(await timed(() => snapshot(mirror, CHANGED)));
  }
  return [
    { name: 'first snapshot, ms', value: first },
    { name: 'first of a later chat, ms', value: await timed(() => snapshot(newMirror(), 0)) },
    { name: 'snapshot, ms', value: median(ours) },
    { name: 'git status, ms', value: median(gits) },
    { name: 'snapshot ÷ git status', value: median(ours) / median(gits), atMost: 2 },
  ];
};

async function snapshot(mirror: Mirror, changed: number): Promise<void> {
  mirror.open();
  const differences = await mirror.update(new AbortController().signal).finally(() => mirror.close());
  if (differences.length < changed) throw new Error(`A snapshot saw ${differences.length} of ${changed} changes.`);
}
