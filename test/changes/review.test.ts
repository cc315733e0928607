// A round of edits, reviewed at random, against a model of the files that is one value for each line.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { oldTextOf } from '../../src/changes/hunks.js';
import { linesOf } from '../../src/changes/merge.js';
import { FileReview } from '../../src/changes/review.js';
import { call, modelServer, say, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const NAMES = ['a', 'b'];
const ORIGINAL = ['old 0', 'old 1', 'old 2', 'old 3', 'old 4'];
/** A line that nobody touches keeps the hunks apart. */
const textOf = (slots) => slots.map((line, slot) => `${line}\nbetween ${slot}\n`).join('');

const place = fc.record({ name: fc.constantFrom(...NAMES), slot: fc.nat(ORIGINAL.length - 1) });
const rounds = fc.uniqueArray(place, { minLength: 1, maxLength: 7, size: 'max', selector: (it) => it.name + it.slot });
const kinds = ['type', 'type', 'type', 'rejectHunk', 'rejectHunk', 'save', 'save', 'accept', 'reject'];
const actions = fc.array(fc.tuple(fc.constantFrom(...kinds), place), { maxLength: 12, size: 'max' });
const endings = fc.constantFrom('accept', 'accept', 'accept', 'reject', 'stop');

test('the disk holds what the user saw and accepted, nothing typed is lost, and the model is told the truth once', async () => {
  const server = await modelServer();
  const [cwd, home] = [scratchFolder(), scratchFolder()];
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const seen = new Set();

  async function play(edits, moves, ending) {
    for (const name of NAMES) writeFileSync(join(cwd, name), textOf(ORIGINAL));
    const calls = edits.map(({ name, slot }) => ({
      file_path: name,
      old_string: `old ${slot}`,
      new_string: `new ${slot}`,
    }));
    server.reset();
    server.script(together(...calls.map((input) => call('edit', input))), say('Done.'));
    let onAsked = (_files) => {};
    const asked = new Promise((resolve) => (onAsked = resolve));
    const reviewer = (requests, signal) => {
      const files = requests.map((request) => {
        const name = request.change.path.slice(-1);
        const proposed = (slot) => edits.some((edit) => edit.name === name && edit.slot === slot);
        const shown = ORIGINAL.map((line, slot) => (proposed(slot) ? `new ${slot}` : line));
        const file = { name, shown, disk: [...ORIGINAL], kept: '', written: undefined, note: undefined };
        return Object.assign(file, { review: new FileReview(request, (typed) => (file.kept += typed)) });
      });
      signal.addEventListener('abort', () => files.map(({ review }) => review.reject()));
      onAsked(files);
      return files.map(({ review }) => review.verdict);
    };
    const { session, send, ofType } = openSession(server, cwd, { home, reviewer });
    const turn = send('Go.');
    const files = await asked;
    expect(files.map(({ name }) => name)).toEqual([...new Set(edits.map(({ name }) => name))]);

    async function act(kind, file, slot, id) {
      const { name, review, shown, disk } = file;
      if (kind === 'save') {
        disk[slot] = `saved ${id}`;
        return writeFileSync(join(cwd, name), textOf(disk));
      }
      if (!review.isOpen) return;
      if (kind === 'type') {
        shown[slot] = `typed ${id}`;
        review.shown = linesOf(review.shown)
          .with(2 * slot, `typed ${id}\n`)
          .join('');
      } else if (kind === 'rejectHunk') {
        const hunk = review.hunks[slot % review.hunks.length];
        if (!hunk) return;
        const { start, end } = hunk.right;
        shown[start / 2] = ORIGINAL[start / 2];
        review.shown = linesOf(review.shown)
          .toSpliced(start, end - start, oldTextOf(review.before, hunk))
          .join('');
      } else {
        const changed = [...ORIGINAL.keys()].filter((at) => shown[at] !== ORIGINAL[at]);
        const conflicts = changed.some((at) => disk[at] !== ORIGINAL[at]);
        if (kind === 'accept' && changed.length > 0 && !conflicts) {
          for (const at of changed) disk[at] = shown[at];
          file.written = [...disk];
        }
        seen.add(kind === 'accept' && conflicts ? 'conflict' : kind);
        file.note = `Words on ${name}.`;
        review[kind](file.note);
        expect(await review.request.written).toBe(file.written !== undefined);
      }
      expect(review.change.after).toBe(textOf(shown));
      for (const other of files) expect(read(other.name)).toBe(textOf(other.disk));
    }

    for (const [id, [kind, { name, slot }]] of moves.entries()) {
      await act(kind, files.find((file) => file.name === name) ?? files[0], slot, id);
    }
    if (ending === 'stop') session.stop();
    else for (const file of files) await act(ending, file);
    await turn;
    await session.close();

    const results = ofType('tool_result');
    const resultOf = ({ id }) => results.filter(({ callId }) => callId === id);
    const answers = ofType('assistant')[0].calls.flatMap(resultOf);
    expect([answers.length, results.length]).toEqual([edits.length, edits.length]);
    for (const { name, shown, disk, kept, written, note } of files) {
      expect(read(name)).toBe(textOf(disk));
      const typed = shown.filter((line) => line.startsWith('typed'));
      expect(kept).toBe(written ? '' : typed.map((line) => `${line}\n`).join(''));

      // What the model believes: the edits that it was told went in, and then the differences that it was shown.
      const own = answers.flatMap((result, at) =>
        edits[at].name === name ? [{ ...result, slot: edits[at].slot }] : [],
      );
      const told = own.map(({ text }) => text).join('\n');
      const made = own.filter(({ status }) => status === 'ok');
      if (note) expect(told.split(note)).toHaveLength(2);
      expect(made.length > 0).toBe(written !== undefined);
      if (!written) continue;
      const believed = ORIGINAL.map((line, slot) => (made.some((it) => it.slot === slot) ? `new ${slot}` : line));
      const wrong = [...ORIGINAL.keys()].filter((slot) => believed[slot] !== written[slot]);
      expect(told.match(/^[+-].*/gm) ?? []).toEqual(
        wrong.flatMap((slot) => [`-${believed[slot]}`, `+${written[slot]}`]),
      );
      for (const { slot, status } of own) if (status !== 'ok') expect(written[slot]).not.toBe(`new ${slot}`);
      if (made.length < own.length) seen.add('an edit taken out');
      if (wrong.length > 0) seen.add('a difference');
    }
  }

  await fc.assert(fc.asyncProperty(rounds, actions, endings, play), { seed: 12, numRuns: 60, endOnFailure: true });
  expect([...seen].sort()).toEqual(['a difference', 'accept', 'an edit taken out', 'conflict', 'reject']);
}, 120_000);
