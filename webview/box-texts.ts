import { createContext } from 'preact';
import { useContext, useLayoutEffect } from 'preact/hooks';
import { usePost } from './host.js';
import { findLast } from './transcript/pages.js';
import { waitingCalls } from './transcript/queries.js';
import type { Items, UserItem } from './transcript/view.js';

/** The id of a call that waits for an answer, or of a prompt that is being edited. */
type Owner = string | number;

interface Box {
  chatId: string;
  owner: Owner;
  /** Tells apart the boxes of one owner. */
  place: number;
  text: string;
}

/** What VS Code keeps for a webview, also across a reload of the window. */
export interface WebviewState {
  getState(): Box[] | undefined;
  setState(boxes: Box[]): void;
}

/** What is typed in the boxes of the transcript: reasons, answers and edited prompts. */
export class BoxTexts {
  constructor(
    private readonly state: WebviewState,
    private readonly chatId: string,
  ) {}

  get(owner: Owner, place = 0): string | undefined {
    return this.#boxes.find((box) => this.#isOf(box, owner) && box.place === place)?.text;
  }

  set(owner: Owner, text: string, place = 0): void {
    const others = this.#boxes.filter((box) => !this.#isOf(box, owner) || box.place !== place);
    this.state.setState(text ? [...others, { chatId: this.chatId, owner, place, text }] : others);
  }

  /** The user has sent its texts, or thrown them away. */
  forget(owner: Owner): void {
    this.state.setState(this.#boxes.filter((box) => !this.#isOf(box, owner)));
  }

  /** Removes the texts whose boxes are not among `items`. */
  takeOrphans(items: Items): string[] {
    const orphans = this.#boxes.filter(({ chatId, owner }) => chatId !== this.chatId || !hasBoxes(items, owner));
    if (orphans.length > 0) this.state.setState(this.#boxes.filter((box) => !orphans.includes(box)));
    return orphans.map(({ text }) => text);
  }

  get #boxes(): Box[] {
    return this.state.getState() ?? [];
  }

  #isOf(box: Box, owner: Owner): boolean {
    return box.chatId === this.chatId && box.owner === owner;
  }
}

function hasBoxes(items: Items, owner: Owner): boolean {
  if (typeof owner === 'string') return waitingCalls(items).some(({ id }) => id === owner);
  return findLast(items, (item): item is UserItem => item.type === 'user' && item.id === owner) !== undefined;
}

export const BoxTextsContext = createContext<BoxTexts | undefined>(undefined);

export function useBoxTexts(): BoxTexts {
  const texts = useContext(BoxTextsContext);
  if (!texts) throw new Error('No chat is shown.');
  return texts;
}

/** A box can go while it holds text: the turn is stopped, the window reloads, another chat is shown. The input gets it. */
export function useOrphanRescue(texts: BoxTexts | undefined, items: Items): void {
  const post = usePost();
  useLayoutEffect(() => {
    const orphans = texts?.takeOrphans(items) ?? [];
    if (orphans.length > 0) post({ type: 'addToInput', text: orphans.join('\n\n') });
  }, [texts, items]);
}
