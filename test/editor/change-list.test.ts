import { expect, test, vi } from 'vitest';
import { ChangeList } from '../../src/editor/panel/change-list.js';
import { checkpoint, fileDiff, result } from '../webview/support/events.js';

const edit = (label, status = 'ok') => result('1', status, { detail: { kind: 'diff', files: [fileDiff(label)] } });
const named = (label) => ({ path: `/project/${label}`, label });
const counted = (label) => ({ ...named(label), lines: { added: 1, removed: 1 } });

test('edits are listed at once, and the files are compared only when the turn ends', async () => {
  const changes = vi.fn(async () => ['a', 'b'].map((label) => ({ diff: fileDiff(label) })));
  const list = new ChangeList({ changes });
  for (const event of [edit('a'), edit('b'), edit('a'), edit('c', 'denied')]) await list.follow(event);
  expect([list.files, changes.mock.calls.length]).toEqual([[named('a'), named('b')], 0]);
  await list.follow(checkpoint(1));
  expect([list.files, changes.mock.calls.length]).toEqual([[counted('a'), counted('b')], 1]);
});

test('a slow count neither hides a later edit nor outranks a later count', async () => {
  const answers = [];
  const list = new ChangeList({ changes: () => new Promise((resolve) => answers.push(resolve)) });
  const [older, newer] = [list.count(), list.count()];
  await list.follow(edit('b'));
  answers[1](['a', 'b'].map((label) => ({ diff: fileDiff(label) })));
  await newer;
  answers[0]([]);
  await older;
  expect(list.files).toEqual([counted('a'), named('b')]);
});
