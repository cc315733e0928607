import { TAGS } from './call-markup.js';

// Many times what any model may write in one reply.
const MAX_CHARS = 8_000_000;
const MAX_CALLS = 1000;
const WINDOW = 8000;
const LONGEST_PASSAGE = 2000;
const WORDS = /\p{L}[ ,]* \p{L}+[ ,]* \p{L}|\p{L}[。！？]/u;
const TABLE_ROW = /[|\t]|\S[,;]\S/;

export const REPEATS =
  'The model kept writing the same words, so its reply was cut short and dropped. Try again, or choose another model.';

/** Why a reply of this size is taken to have no end, if it is. */
export function excessOf(chars: number, calls: number): string | undefined {
  if (chars <= MAX_CHARS && calls <= MAX_CALLS) return undefined;
  const [limit, unit] = chars > MAX_CHARS ? [MAX_CHARS, 'characters'] : [MAX_CALLS, 'tool calls'];
  return `The reply went on past ${limit.toLocaleString('en')} ${unit}, so it was cut short and dropped. Try again, or choose another model.`;
}

/** Notices streamed text that has become one passage, over and over. */
export class Repetition {
  #tail = '';

  /** Data may repeat itself as it likes, unless what repeats is a tool call. */
  isLooping(piece: string, isData: () => boolean): boolean {
    this.#tail += piece;
    if (this.#tail.length < WINDOW) return false;
    const window = this.#tail.slice(-WINDOW);
    this.#tail = window.slice(LONGEST_PASSAGE);
    const period = window.indexOf(window.slice(0, -LONGEST_PASSAGE), 1);
    if (period < 0 || !window.startsWith(window.slice(period))) return false;
    const passage = window.slice(0, period * 3);
    return TAGS.some((tag) => passage.includes(tag)) || (WORDS.test(passage) && !TABLE_ROW.test(passage) && !isData());
  }
}
