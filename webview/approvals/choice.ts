import type { Question } from '../../src/protocol/details.js';

/** What is ticked for one question. */
export interface Choice {
  /** Indexes of options. The one past the last is "other". */
  picked: readonly number[];
  other: string;
}

export const NO_CHOICE: Choice = { picked: [], other: '' };

export function pick({ multiSelect }: Question, choice: Choice, index: number, on: boolean): Choice {
  const rest = multiSelect ? choice.picked.filter((picked) => picked !== index) : [];
  return { ...choice, picked: on ? [...rest, index] : rest };
}

/** Typing in the box of "other" ticks it. */
export function withOther(question: Question, choice: Choice, other: string): Choice {
  return pick(question, { ...choice, other }, question.options.length, true);
}

export function answerOf({ options }: Question, { picked, other }: Choice): string {
  const texts = [...options.map(({ label }) => label), other.trim()];
  return texts.filter((text, index) => text && picked.includes(index)).join(', ');
}
