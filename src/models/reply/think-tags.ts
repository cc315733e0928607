import { MarkdownPlace } from './markdown-place.js';

const OPEN = '<think>';
const CLOSE = '</think>';
const MAX_LEADING_SPACE = 200;
/** Chinese and Japanese put no space before a word. */
const LEADS_TO_MENTION = /([ (（「“]|\s["'*_]+|[\p{sc=Han}\p{sc=Hiragana}])$/u;

interface Listener {
  thinking(text: string): void;
  answer(text: string): void;
  /** What was given as the answer so far was thinking. */
  rethink(text: string): void;
}

/**
 * Takes a leading `<think>` block out of streamed text. A tag may be split between pieces. Some chat templates put
 * the opening tag in the prompt, so until a block has been seen, the text is unsure.
 */
export class ThinkTags {
  #state: 'start' | 'thinking' | 'unsure' | 'gap' | 'answer' = 'start';
  #held = '';
  #unsure = '';
  readonly #place = new MarkdownPlace();

  /** `isInCall` says that the text so far ends in a call's arguments, where a tag is data. */
  constructor(
    private readonly listener: Listener,
    private readonly isInCall: () => boolean,
  ) {}

  push(piece: string): void {
    const text = this.#held + piece;
    this.#held = '';
    if (this.#state === 'answer') this.listener.answer(text);
    else if (this.#state === 'start') this.#start(text);
    else if (this.#state === 'thinking') this.#think(text);
    else if (this.#state === 'unsure' && !text.includes('<')) this.#pass(text);
    else if (this.#state === 'unsure') this.#watch(text);
    else if (text.trim() !== '') this.#enter('answer', text.trimStart());
  }

  finish(): void {
    if (this.#state === 'thinking') this.listener.thinking(this.#held);
    else this.listener.answer(this.#held);
  }

  #enter(state: 'thinking' | 'unsure' | 'gap' | 'answer', text: string): void {
    this.#state = state;
    this.push(text);
  }

  #start(text: string): void {
    const trimmed = text.trimStart();
    if (trimmed.startsWith(OPEN)) this.#enter('thinking', trimmed.slice(OPEN.length));
    else if (OPEN.startsWith(trimmed) && text.length < MAX_LEADING_SPACE) this.#held = text;
    else this.#enter('unsure', text);
  }

  #think(text: string): void {
    const end = text.indexOf(CLOSE);
    this.listener.thinking(end < 0 ? this.#holdPartOfTag(text) : text.slice(0, end));
    if (end >= 0) this.#enter('gap', text.slice(end + CLOSE.length));
  }

  #watch(text: string): void {
    let from = 0;
    for (const { 0: tag, index } of text.matchAll(/<\/?think>/g)) {
      this.#pass(text.slice(from, index));
      from = index;
      const place = this.#place;
      const isMentioned =
        place.isQuoted || (!place.startsSentence && LEADS_TO_MENTION.test(place.line)) || /[:：]$/.test(place.lead);
      if (tag === OPEN || this.isInCall()) return void this.#enter('answer', text.slice(index));
      if (isMentioned) continue;
      this.listener.rethink(this.#unsure);
      return void this.#enter('gap', text.slice(index + tag.length));
    }
    this.#pass(this.#holdPartOfTag(text.slice(from)));
  }

  #pass(text: string): void {
    this.#unsure += text;
    this.#place.pass(text);
    this.listener.answer(text);
  }

  /** Returns the text before it. */
  #holdPartOfTag(text: string): string {
    const last = text.slice(text.lastIndexOf('<'));
    if (last.startsWith('<') && [OPEN, CLOSE].some((tag) => tag !== last && tag.startsWith(last))) this.#held = last;
    return text.slice(0, text.length - this.#held.length);
  }
}
