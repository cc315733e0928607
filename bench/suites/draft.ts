import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Draft } from '../../src/drafts/draft.js';
import type { Suite } from '../support/figure.js';
import { median, timed } from '../support/timing.js';

const SOURCES = 50_000;
const DEPENDENCIES = 30_000;
const COPIES = 3;
const CHANGED = 10;
const ROUNDS = 15;

/** A draft of one repository beside `cp -a`, and its list of changes beside `git status`. */
export const run: Suite = async (scratch) => {
  const [root, home] = [join(scratch, 'project'), join(scratch, 'home')];
  const sourceOf = (file: number): string =>
    join(root, `package${file % 50}`, `module${file % 2500}`, `file${file}.ts`);
  const git = (args: string): unknown => execFileSync('git', args.split(' '), { cwd: root });
  const write = (path: string, file: number): void => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `export const value = ${file};\n`.repeat(40));
  };

  for (let file = 0; file < SOURCES; file++) write(sourceOf(file), file);
  for (let file = 0; file < DEPENDENCIES; file++)
    write(join(root, 'node_modules', `package${file % 600}`, `lib${file % 3000}`, `file${file}.js`), file);
  writeFileSync(join(root, '.gitignore'), 'node_modules/\n*.log\n');
  // Git reads again any file that is as new as its index, which would flatter us.
  await setTimeout(1100);
  git('init -q');
  git('add -A');
  git('-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm files');
  // As in a clone. Loose objects would add files that both only copy, which would flatter us too.
  git('repack -adq --window=0');

  const [plain, started, ready]: [number[], number[], number[]] = [[], [], []];
  const drafts: Draft[] = [];
  // Nothing is deleted in between, as ext4 is slow to make files where many have just gone.
  for (let round = 0; round < COPIES; round++) {
    execFileSync('sync');
    plain.push(await timed(() => execFileSync('cp', ['-a', root, join(scratch, `copy${round}`)])));
    execFileSync('sync');
    const start = await timed(() => drafts.unshift(Draft.start({ home, chatId: `chat${round}`, folders: [root] })));
    started.push(start);
    ready.push(start + (await timed(() => drafts[0]?.ready)));
  }

  const list = async (draft: Draft | undefined, changed: number): Promise<void> => {
    const found = (await draft?.changes())?.length;
    if (found !== changed) throw new Error(`The draft listed ${found} of ${changed} changes.`);
  };
  const [ours, gits]: [number[], number[]] = [[], []];
  execFileSync('sync');
  for (let round = 0; round < ROUNDS; round++) {
    for (let file = 0; file < CHANGED; file++) {
      const path = sourceOf(round * CHANGED + file);
      for (const side of [path, drafts[0]?.toCopy(path) ?? path]) appendFileSync(side, '// changed\n');
    }
    gits.push(await timed(() => git('status')));
    ours.push(await timed(() => list(drafts[0], (round + 1) * CHANGED)));
  }
  const reopened = await timed(() => list(Draft.find(home, `chat${COPIES - 1}`), ROUNDS * CHANGED));
  return [
    { name: 'until the first request can go, ms', value: median(started) },
    { name: 'ready, ms', value: median(ready) },
    { name: 'cp -a, ms', value: median(plain) },
    { name: 'ready ÷ cp -a', value: median(ready) / median(plain), atMost: 1.5 },
    { name: 'first list of changes after a reload, ms', value: reopened },
    { name: 'list of changes, ms', value: median(ours) },
    { name: 'git status, ms', value: median(gits) },
    { name: 'list of changes ÷ git status', value: median(ours) / median(gits), atMost: 2 },
  ];
};
