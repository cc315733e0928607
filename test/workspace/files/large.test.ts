import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { fileDiff } from '../../../src/changes/file-diff.js';
import { mergeChanges } from '../../../src/changes/merge.js';
import { editNotebook } from '../../../src/tools/editing/notebook.js';
import { replaceText } from '../../../src/tools/editing/replace-text.js';
import { scratchFolder } from '../../support/scratch.js';
import { script } from './support.js';

test('19 MB of line ends are edited, merged and compared in a heap too small for a list of them', () => {
  const source = `import { writeFileSync } from 'node:fs';
    import { applyChange } from './src/changes/apply.ts';
    import { fileDiff } from './src/changes/file-diff.ts';
    import { editTool } from './src/tools/edit.ts';
    import { SeenFiles } from './src/tools/support/seen-files.ts';
    import { DiskFiles } from './src/workspace/files/disk-files.ts';
    import { mergeChanges } from './src/changes/merge.ts';
    const [files, [, folder], blank] = [new DiskFiles(), process.argv, '\\n'.repeat(19e6)];
    writeFileSync(folder + '/a', 'first' + blank + 'last');
    const context = { workspace: { folders: [folder], files }, seen: new SeenFiles(), textOf: (path) => files.read(path) };
    const call = await editTool.prepare({ file_path: 'a', old_string: 'last', new_string: 'LAST' }, context);
    const [{ before, after }] = call.changes;
    const { change } = await applyChange(call.changes[0], context.workspace);
    const merged = mergeChanges(before, after, 'FIRST' + blank + 'last');
    console.log(fileDiff([], change).hunks[0].oldStart, (await files.read(folder + '/a')).slice(-4), merged === 'FIRST' + blank + 'LAST');`;
  const { stdout } = spawnSync(process.execPath, ['--max-old-space-size=256', ...script(source), scratchFolder()]);
  expect(String(stdout)).toBe('18999998 LAST true\n');
}, 120_000);

test('changes that lie far apart in a long file stay apart', () => {
  const base = Array.from({ length: 100_000 }, (_, index) => `line ${index}.\n`).join('');
  const ours = (text) => text.replace('line 5.\n', '').replace('line 90000.\n', 'a\nb\n');
  const theirs = (text) => text.replace('line 20004.\n', 'c\nd\n').replace('line 99999.\n', 'end');
  expect(mergeChanges(base, ours(base), theirs(base)) === ours(theirs(base))).toBe(true);
  const { hunks } = fileDiff([], { kind: 'write', path: '/a', before: base, after: base.replace('line 90000.', 'x') });
  expect(hunks).toMatchObject([{ oldStart: 89_998, newStart: 89_998 }]);
});

test('a notebook with too many cells is refused', async () => {
  const json = JSON.stringify({ cells: Array(20_001).fill({ cell_type: 'code', source: 'a' }) });
  await expect(editNotebook(json, { oldText: 'a', newText: 'b', all: true })).rejects.toThrow('limit of 20000 cells');
});

test.each([
  ['a result over the limit', 'a '.repeat(9000), 'a', 'b'.repeat(1e6), 'limit of 20 MB'],
  ['too many lines', 'a', 'a', '\n'.repeat(2e6), 'limit of 1000000 lines'],
  ['a long near miss in repetitive text', 'a'.repeat(3e6), `${'a'.repeat(5e5)}b${'a'.repeat(5e5)}`, '', 'not found'],
  ['long matches that overlap', ' a\n'.repeat(1e5), 'a\n'.repeat(9e4), '', 'occurs over'],
])(
  'a refusal: %s',
  (_, text, oldText, newText, message) => {
    expect(() => replaceText(text, { oldText, newText, all: true })).toThrow(message);
  },
  60_000,
);
