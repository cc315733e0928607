// What the user types and says in a draft's review, below the editor.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DraftReview } from '../../src/editor/drafts/draft-review.js';
import { draftChat, edit, projectWith, read } from '../app/draft/support.js';

async function reviewed(files, ...steps) {
  const project = projectWith(files);
  const chat = await draftChat(project);
  await chat.play(...steps);
  const open = () =>
    new DraftReview(chat.session.id, { chat: () => chat.session, onChange() {}, report: expect.unreachable });
  const review = open();
  await review.refresh();
  return { chat, review, open, at: (name) => join(project, name) };
}

test('typing keeps each line end, merges with the agent, and is never lost or written through a link', async () => {
  const { chat, review, at } = await reviewed(
    { 'a.txt': '1\r\n2\n3\r\n4\n5\n' },
    read('a.txt'),
    edit('a.txt', '3', 'three'),
  );
  const loaded = await review.read(at('a.txt'));
  await chat.play(edit('a.txt', '5', 'five'));
  const typed = await review.type(at('a.txt'), loaded, 'one\n2\nthree\n4\n5\n');
  expect(chat.drafts('a.txt')).toBe('one\r\n2\nthree\r\n4\nfive\n');

  await expect(review.type(at('a.txt'), typed, 'one\n2\nthree\n4\nmine\n')).rejects.toThrow('the same lines');
  expect([chat.drafts('a.txt'), chat.session.input.text]).toEqual([
    'one\r\n2\nthree\r\n4\nfive\n',
    expect.stringMatching(/a\.txt.*\nmine\n$/),
  ]);

  symlinkSync(at('a.txt'), chat.session.draft.toCopy(at('link')));
  await expect(review.type(at('link'), chat.users('a.txt'), 'through\n')).rejects.toThrow('no file of its own');
  expect(readFileSync(at('a.txt'), 'utf8')).toBe('1\r\n2\n3\r\n4\n5\n');
});

test('comments are stored, follow their lines, and quote no secret', async () => {
  const { chat, review, open, at } = await reviewed({ 'a.txt': 'x\ny\nz\n' }, read('a.txt'), edit('a.txt', 'z', 'Z'));
  review.comments = [
    { id: '1', path: at('a.txt'), side: 'right', line: 1, quote: ['y', 'Z'], text: 'Why?' },
    { id: '2', path: at('a.txt'), side: 'left', line: 2, quote: ['z'], text: 'Keep it.' },
    { id: '3', path: at('.env'), side: 'right', line: 0, quote: ['KEY=hunter2'], text: 'Rename it.' },
  ];
  writeFileSync(chat.session.draft.toCopy(at('a.txt')), 'new\ny\nx\ny\nZ\n');
  const again = open();
  await again.refresh();
  expect(again.work).toBe('unapplied changes to 1 file and 3 unsent comments');
  expect(again.takeComments().split('\n\n').slice(1)).toEqual([
    'a.txt:4-5\n> y\n> Z\nWhy?',
    'a.txt:3, before your change\n> z\nKeep it.',
    '.env:1\nRename it.',
  ]);
  expect(open().comments).toEqual([]);
});
