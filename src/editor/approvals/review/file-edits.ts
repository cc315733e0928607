import { mergeChanges } from '../../../changes/merge.js';
import type { WriteEffect } from '../../../protocol/effects.js';
import type { PendingCall } from './pending-call.js';

const ORPHANED = 'It builds on an earlier edit that the user rejected.';

interface Edit {
  call: PendingCall;
  write: WriteEffect;
  /** Accepted before the edits that precede it, so it waits for them. */
  held?: boolean;
}

/** What to write for each edit. Undefined rejects it. */
type Texts = (string | undefined)[];

/** One round's unanswered edits of one file, as a single change from `before` to `after`. */
export class FileEdits {
  /** The file once the answered edits have landed. */
  before: string | null;
  after: string;
  readonly path: string;
  #edits: Edit[] = [];

  constructor(call: PendingCall, write: WriteEffect) {
    this.path = write.path;
    this.before = write.before;
    this.after = write.after;
    this.add(call, write);
  }

  get calls(): PendingCall[] {
    return this.#edits.map(({ call }) => call);
  }

  add(call: PendingCall, write: WriteEffect): void {
    this.#edits.push({ call, write });
    this.#advance();
  }

  accept(call: PendingCall): void {
    for (const edit of this.#edits) if (edit.call === call) edit.held = true;
    this.#advance();
  }

  /** Without a call, all that are not accepted. */
  reject(reason?: string, call?: PendingCall): void {
    for (const edit of this.#edits.filter((edit) => (call ? edit.call === call : !edit.held))) this.#drop(edit, reason);
    this.#advance();
  }

  /** Answers every edit, so that the file ends as `text`. */
  acceptAs(text: string): void {
    const writes = this.#edits.map(({ write }) => write);
    const texts = text === this.after ? writes.map(({ after }) => after) : textsFor(writes, this.before, text);
    for (const [index, { call, write }] of this.#edits.splice(0).entries()) call.answer(write, texts[index]);
  }

  /** Lets the accepted edits at the front go, and works out what the others come to. */
  #advance(): void {
    let text = this.before;
    for (const edit of [...this.#edits]) {
      const next = land(edit.write, text);
      if (next === undefined) {
        this.#drop(edit, ORPHANED);
        continue;
      }
      text = next;
      if (edit.held && edit === this.#edits[0]) {
        this.#edits.shift();
        this.before = next;
        edit.call.answer(edit.write, edit.write.after);
      }
    }
    this.after = text ?? '';
  }

  #drop(edit: Edit, reason?: string): void {
    this.#edits = this.#edits.filter((other) => other !== edit);
    edit.call.answer(edit.write, undefined, reason);
  }
}

/** The file after a write, as the engine would merge it. Undefined if it does not fit. */
function land({ before, after }: WriteEffect, now: string | null): string | undefined {
  if (now === before) return after;
  return now === null || before === null ? undefined : mergeChanges(before, now, after);
}

/**
 * The model hears of each edit on its own. So one that the user kept goes in as proposed, one that they took out is
 * rejected, and the first that they changed carries the rest. No text that they took out is ever written.
 */
function textsFor(writes: WriteEffect[], start: string | null, wanted: string): Texts {
  const texts: Texts = [];
  let now = start;
  for (const [index, write] of writes.entries()) {
    const { before, after } = write;
    const isKept = land(write, wanted) === wanted;
    const isGone = !isKept && before !== null && mergeChanges(after, wanted, before) === wanted;
    const isLast = index === writes.length - 1;
    if (isGone && (!isLast || now === wanted)) texts.push(undefined);
    else if (isKept && !isLast && now !== wanted) texts.push(after);
    else texts.push(textThatLands(write, now, wanted));
    const text = texts[index];
    if (text !== undefined) now = land({ ...write, after: text }, now) ?? now;
  }
  if (now === wanted) return texts;
  // The edits are too close to tell apart: the first carries it all, and the others change nothing more.
  return writes.map((write, index) => (index === 0 ? textThatLands(write, start, wanted) : wanted));
}

/** What a write must hold to turn `now` into `wanted`, though it was made for another text. */
function textThatLands(write: WriteEffect, now: string | null, wanted: string): string {
  if (now === null || write.before === null) return wanted;
  const moved = mergeChanges(now, write.before, wanted);
  return moved !== undefined && land({ ...write, after: moved }, now) === wanted ? moved : wanted;
}
