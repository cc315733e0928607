// The promise of a draft: until it is applied, the project is as it was, whatever its edits and confined commands do.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { INIT } from '../../drafts/support.js';
import { together } from '../../support/model-server.js';
import { withBubblewrap } from '../../workspace/sandbox/support.js';
import { draftChat, edit, projectWith, shell, write } from './support.js';

const RUNS = Number(process.env.DRAFT_RUNS ?? 3);
const FILES = { 'a.txt': 'text\n', 'src/a.txt': 'text\n', 'node_modules/a.txt': 'text\n', '.vscode/a.txt': 'text\n' };
const LINKS = 'ln -s "$PWD/src" absolute; ln -s ../shop/src around; ln -s shop ../beside; ln a.txt src/hard.txt';
const AS_WORKTREE = 'mv ../shop ../main && cd ../main && git worktree add -q ../shop && cp -a node_modules ../shop';
const LAYOUTS = [LINKS, `${LINKS}; ${INIT}`, `${LINKS}; ${INIT} && ${AS_WORKTREE}`, `${LINKS}; cd .. && ${INIT}`];

/** `ROOT` stands for the project's absolute path. */
const folder = fc
  .tuple(
    fc.constantFrom('.', 'ROOT', '../shop', '../beside', 'ROOT/../shop'),
    fc.constantFrom('.', 'src', 'absolute', 'around', 'made', 'made', 'node_modules', '.vscode', '.git'),
  )
  .map((steps) => steps.join('/'));
const file = fc.tuple(folder, fc.constantFrom('a.txt', 'a.txt', 'hard.txt', 'b.txt')).map((steps) => steps.join('/'));
const command = fc.oneof(
  file.map((path) => `echo text >> ${path}`),
  file.map((path) => `sed -i s/text/text2/ ${path}; chmod 600 ${path}; touch -d 2001-01-01 ${path}`),
  fc.tuple(file, file).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(file, file, fc.constantFrom('-f', '-sf')).map(([from, to, how]) => `ln ${how} ${from} ${to}`),
  folder.map((path) => `rm -rf made; ln -s ${path} made`),
  folder.map((path) => `rm -rf ${path}/*`),
  fc.constantFrom('git add -A; git commit -qm work; git gc -q', 'git stash -u; git branch x', 'git clean -fdxq'),
);
const step = fc.oneof(
  file.map((path) => write(path.replace(/\w+\.txt$/, 'new.txt'))),
  file.map((path) => edit(path, 'text', 'text edited')),
  fc.tuple(command, fc.boolean()).map(([text, network]) => shell(text, { network })),
);
const turn = fc.tuple(
  fc.array(step, { minLength: 4, maxLength: 8 }),
  fc.constantFrom('go on', 'go on', 'undo', 'discard'),
);

/** Even a write that was taken back would show in the time of change. */
function stateOf(path) {
  const stats = lstatSync(path);
  const { mode, ctimeMs } = stats;
  if (!stats.isDirectory())
    return [[path, mode, ctimeMs, stats.isFile() ? readFileSync(path, 'latin1') : readlinkSync(path)]];
  return [[path, mode, ctimeMs], ...readdirSync(path).flatMap((name) => stateOf(join(path, name)))];
}

withBubblewrap('until a draft is applied', () => {
  test.each(LAYOUTS.map((_, index) => index))(
    'project %i and its repository stay byte for byte',
    async (layout) => {
      const results = [];
      const property = fc.asyncProperty(fc.array(turn, { minLength: 3, maxLength: 3 }), async (turns) => {
        const cwd = projectWith(FILES, LAYOUTS[layout]);
        const before = stateOf(dirname(cwd));
        const chat = await draftChat(cwd);
        // No question may be all that keeps the project safe.
        chat.verdict = { allow: true };
        for (const [steps, then] of turns) {
          results.push(...(await chat.play(JSON.parse(JSON.stringify(together(...steps)).replaceAll('ROOT', cwd)))));
          if (then === 'undo') await chat.session.undo();
          if (then === 'discard') await chat.session.draftActions.discard();
          expect(stateOf(dirname(cwd))).toEqual(before);
        }
        await chat.session.close();
      });
      await fc.assert(property, {
        seed: 13 + layout,
        numRuns: RUNS,
        endOnFailure: true,
      });
      for (const sign of [/^Changed /, /^Created /, /^\[No output/])
        expect(results).toContainEqual(expect.stringMatching(sign));
    },
    20_000 * RUNS,
  );
});
