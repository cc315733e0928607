// Whatever the agent and the user do, in whatever order: no line of the user's is lost, and a plain undo reverts none.
import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/checkpoints/store/limits.js';
import { prune } from '../../src/checkpoints/store/storage.js';
import { call, say, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { ALL, chat, commitAll, edit, GIT, shellWith, write } from './support.js';

/** Stands for the real limit, so that `large` is past it and an archive is not. */
const FILE_BYTES = 40_000;
const NAMES = ['a', 'b', 'lib/c', 'new'];
/** X and Y are files. These write what no snapshot can tell from a save to the same file. */
const REWRITES = ['echo agent >> X', 'echo agent > X', 'cat X >> Y', 'sed s/agent/AGENT/ X > tmp && mv tmp X'];
const COMMANDS = [
  ...REWRITES,
  'rm X',
  'mv X Y',
  'cp X Y',
  'mv lib moved',
  'sleep 0; echo agent >> X',
  'cp ../outside/report X',
  'mv ../outside/report X',
  'mv X ../outside/moved-$$',
  'mv build/kept X',
  'gzip large',
  'gzip X',
  'tar cf X.tar X && rm X',
  'tar xf X.tar && rm X.tar',
  `${GIT} stash -u`,
  'git stash pop',
  'git diff > X',
  'git checkout -- .',
  'git checkout -q other || git checkout -qb other',
  'git checkout -qf main',
  `git add -A && ${GIT} commit -qm work`,
];

const name = fc.constantFrom(...NAMES);
const maybe = (value) => fc.option(value, { freq: 2 });
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ command: fc.constantFrom(...COMMANDS), x: name, y: name, saves: maybe(name) }) },
  { weight: 1, arbitrary: fc.record({ edits: name }) },
  { weight: 1, arbitrary: fc.record({ movesLineOf: name }) },
  { weight: 2, arbitrary: fc.record({ saves: name }) },
  { weight: 4, arbitrary: fc.constantFrom('undo', 'undo', 'undo all', 'redo') },
);

/** Orders that few random runs would hit. Each loses a line if one of undo's rules is missing. */
const NARROW_PATHS = [
  [{ command: 'sleep 0; echo agent >> X', x: 'a', saves: 'b' }, 'undo', 'undo all'],
  [{ command: 'mv ../outside/report X', x: 'new' }, 'undo', { command: 'gzip large' }, 'undo'],
  [{ command: 'mv X Y', x: 'a', y: 'new' }, { saves: 'a' }, 'undo'],
  [{ command: 'cp X Y', x: 'a', y: 'new' }, { deletes: 'a' }, 'undo'],
  [{ movesLineOf: 'a' }, { deletes: 'a' }, 'undo'],
];

const linesIn = (text) => text.match(/user-\w+/g) ?? [];
const missing = (lines, from) => lines.filter((line) => !from.includes(line));

function linesInFiles(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === '.git' ? [] : linesInFiles(path);
    const bytes = fs.readFileSync(path);
    return linesIn((path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString());
  });
}

async function play(steps) {
  const world = scratchFolder({
    'outside/report': 'user-report\n',
    'project/.gitignore': 'build/\nlarge*\n',
    'project/build/kept': 'user-kept\n',
    'project/large': `user-large\n${'.'.repeat(FILE_BYTES)}`,
    ...Object.fromEntries(['a', 'b', 'lib/c'].map((file, index) => [`project/${file}`, `user-start${index}\n`])),
  });
  let meanwhile = () => undefined;
  const shell = shellWith(() => meanwhile());
  const { session, server, cwd, home, at, entries } = await chat(
    {},
    { folders: [join(world, 'project')], tools: [shell.tool] },
  );
  commitAll(cwd);
  execSync(`echo user-stashed >> a && ${GIT} stash -q`, { cwd });

  const written = [];
  function save(file) {
    written.push(`user-${written.length}`);
    fs.mkdirSync(join(at(file), '..'), { recursive: true });
    fs.appendFileSync(at(file), `${written.at(-1)}\n`);
  }
  async function saveInEditor(file) {
    await session.noteUserChange(at(file), 'before');
    save(file);
    await session.noteUserChange(at(file), 'after');
  }
  function lost(lines) {
    const notInFiles = missing(lines, linesInFiles(world));
    if (notInFiles.length === 0) return [];
    const history = 'git log -p -m --root --branches HEAD $(git stash list --format=%H)';
    return missing(notInFiles, linesIn(execSync(history, { cwd }).toString()));
  }
  /** What a step took away must come back when that step is taken back. Then the step is made again. */
  async function expectReachable(lines, back, forth) {
    const gone = lost(lines);
    if (gone.length === 0) return;
    const { uncovered = [] } = await back();
    const copies = uncovered.flatMap(({ earlierCopy }) => (earlierCopy ? fs.readFileSync(earlierCopy, 'utf8') : []));
    expect(missing(lost(gone), linesIn(copies.join())), 'unreachable').toEqual([]);
    await forth();
  }
  const undoAll = () => session.undo(undefined, ALL);
  const redo = () => session.redo();
  async function pruneAndRedo() {
    const chats = join(home, 'checkpoints', 'chats');
    for (const path of fs.readdirSync(chats, { recursive: true })) fs.utimesSync(join(chats, path), 0, 0);
    await prune(home);
    return redo();
  }

  for (const [index, step] of steps.entries()) {
    const before = linesInFiles(world);
    if (step === 'undo') {
      await session.undo();
      expect(missing(before, linesInFiles(world)), 'reverted').toEqual([]);
    } else if (step === 'undo all') {
      await undoAll();
      await expectReachable(before, pruneAndRedo, undoAll);
    } else if (step === 'redo') {
      await redo();
      await expectReachable(before, () => session.undo(entries('undo').at(-1).turns[0].turn, ALL), redo);
    } else if (step.command) {
      const { command, x, y, saves } = step;
      const rewritesIt = REWRITES.includes(command) && [x, y].includes(saves);
      meanwhile = () => saves && (rewritesIt ? saveInEditor(saves) : save(saves));
      server.script(shell.sh(command.replace(/\b[XY]\b/g, (letter) => (letter === 'X' ? x : y))), say('Done.'));
      await session.prompt({ text: 'Go.' });
      await expectReachable(before, undoAll, redo);
    } else if (step.edits) {
      const [line] = fs.existsSync(at(step.edits)) ? fs.readFileSync(at(step.edits), 'utf8').split('\n') : [];
      const change = line ? edit(step.edits, `${line}\n`, `agent\n${line}\n`) : write(step.edits, 'agent\n');
      server.script(together(call('read_file', { file_path: step.edits }), change), say('Done.'));
      await session.prompt({ text: 'Go.' });
    } else if (step.movesLineOf) {
      const file = step.movesLineOf;
      const [line] = fs.existsSync(at(file)) ? linesIn(fs.readFileSync(at(file), 'latin1')) : [];
      if (!line) continue;
      server.script(edit(file, `${line}\n`, 'moved\n'), write(`part-${index}`, `agent\n${line}\n`), say('Done.'));
      await session.prompt({ text: 'Go.' });
    } else if (step.deletes) fs.rmSync(at(step.deletes));
    else save(step.saves);
  }
  await session.close();
}

test.runIf(process.platform !== 'win32')(
  "no line of the user's becomes unreachable, and a plain undo reverts none",
  async () => {
    const { fileBytes } = LIMITS;
    LIMITS.fileBytes = FILE_BYTES;
    onTestFinished(() => Object.assign(LIMITS, { fileBytes }));
    const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 14 }), play);
    const [seed, numRuns] = [process.env.UNDO_SEED ?? 11, process.env.UNDO_RUNS ?? 10].map(Number);
    const examples = NARROW_PATHS.map((steps) => [steps]);
    await fc.assert(property, { seed, numRuns: numRuns + examples.length, examples, endOnFailure: true });
  },
  600_000,
);
