import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Draft } from '../../src/drafts/draft.js';
import { treeOf } from '../checkpoints/support.js';
import { scratchFolder } from '../support/scratch.js';

const LINES = [0, 1, 2, 3, 4].map((line) => `line ${line}`);
const FILES = {
  a: `${LINES.join('\n')}\n`,
  b: Buffer.from(`${LINES.join(' \xe9\r\n')}`, 'latin1'),
  'd/x': `${LINES.join('\n')}\n`,
  'd/e/y': '\0\0\0\x01',
};
const path = fc.constantFrom('a', 'a', 'b', 'd/x', 'd/e/y', 'd', 'd/e', 'a/z', 'n/m');
const kind = fc.constantFrom('line', 'line', 'line', 'insert', 'write', 'remove', 'mode', 'link', 'folder');
const work = (minLength) => fc.array(fc.record({ kind, path, line: fc.nat(4) }), { minLength, maxLength: 6 });

/** Each piece of content has a mark of its own, such as `<user3>`. Nothing is written through a link. */
function perform(root, who, steps) {
  for (const [index, { kind, path, line }] of steps.entries()) {
    const [file, mark] = [join(root, path), `<${who}${index}>`];
    const entry = (name) => fs.lstatSync(name, { throwIfNoEntry: false });
    for (let folder = root, names = path.split('/').slice(0, -1); names.length > 0; ) {
      folder = join(folder, names.shift());
      if (entry(folder)?.isDirectory() === false) fs.rmSync(folder);
    }
    if (kind === 'mode') {
      if (entry(file)?.isFile()) fs.chmodSync(file, line % 2 ? 0o755 : 0o600);
    } else if ((kind === 'line' || kind === 'insert') && entry(file)?.isFile()) {
      const lines = fs.readFileSync(file, 'latin1').split('\n');
      lines.splice(line, kind === 'line' ? 1 : 0, mark + (lines[0].endsWith('\r') ? '\r' : ''));
      fs.writeFileSync(file, lines.join('\n'), 'latin1');
    } else {
      fs.rmSync(file, { recursive: true, force: true });
      if (kind !== 'remove') fs.mkdirSync(kind === 'folder' ? file : dirname(file), { recursive: true, mode: 0o750 });
      if (kind === 'link') fs.symlinkSync(line % 2 ? 'd' : mark, file);
      else if (kind !== 'remove' && kind !== 'folder') fs.writeFileSync(file, `${mark}\n`);
    }
  }
}

const marksIn = (tree, who) => Object.values(tree).flatMap((text) => text.match(new RegExp(`<${who}\\d>`, 'g')) ?? []);
const filesOf = (tree) => Object.fromEntries(Object.entries(tree).filter(([, entry]) => !entry.startsWith('4')));

test('an apply loses none of the user’s work, and its undo is exact, or keeps what they did since', async () => {
  const seen = { merged: 0, conflicts: 0, exact: 0, keptByUndo: 0 };
  const property = fc.asyncProperty(
    work(1),
    work(0),
    fc.oneof(fc.constant([]), work(1)),
    async (agents, users, later) => {
      const cwd = scratchFolder(FILES);
      const base = filesOf(treeOf(cwd));
      const draft = Draft.start({ home: scratchFolder(), chatId: 'chat', folders: [cwd] });
      await draft.ready;
      const names = (paths) => paths.map((path) => relative(cwd, path));
      const listed = async () => names((await draft.list()).map(({ path }) => path));
      perform(draft.toCopy(cwd), 'agent', agents);
      perform(cwd, 'user', users);
      const [copy, before] = [filesOf(treeOf(draft.toCopy(cwd))), treeOf(cwd)];
      const changed = Object.keys({ ...base, ...copy })
        .filter((name) => base[name] !== copy[name])
        .sort();
      expect(await listed()).toEqual(changed);

      const result = await draft.apply();
      const [applied, after, old] = [names(result.applied), filesOf(treeOf(cwd)), filesOf(before)];
      expect(await listed()).toEqual(names(result.conflicts));
      expect([...applied, ...names(result.conflicts)].sort()).toEqual(changed);
      if (users.length === 0) expect(after).toEqual(copy);
      for (const name of Object.keys({ ...old, ...after })) {
        if (!applied.includes(name)) expect(after[name]).toBe(old[name]);
        else if (old[name] === base[name]) expect(after[name]).toBe(copy[name]);
        else expect(marksIn([after[name] ?? ''], 'agent')).toEqual(marksIn([copy[name] ?? ''], 'agent'));
      }
      expect(marksIn(after, 'user').sort()).toEqual(marksIn(before, 'user').sort());

      perform(cwd, 'later', later);
      const edited = treeOf(cwd);
      const undone = await draft.undoApply();
      const end = treeOf(cwd);
      if (later.length === 0) expect([end, await listed()]).toEqual([before, changed]);
      expect(marksIn(end, 'later').sort()).toEqual(marksIn(edited, 'later').sort());
      expect(marksIn(end, 'user')).toEqual(expect.arrayContaining(marksIn(edited, 'user')));
      for (const name of names(undone?.conflicts ?? [])) expect(filesOf(end)[name]).toBe(filesOf(edited)[name]);
      expect(filesOf(treeOf(draft.toCopy(cwd)))).toEqual(copy);

      seen.merged += applied.filter((name) => /<user/.test(after[name])).length;
      seen.conflicts += result.conflicts.length;
      seen.exact += Number(later.length === 0 && applied.length > 0);
      seen.keptByUndo += undone?.conflicts.length ?? 0;
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 150 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(2);
}, 120_000);
