import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { untilAborted } from '../../protocol/abort.js';
import { OneAtATime } from '../../protocol/one-at-a-time.js';
import { isLong, type Question } from './describe-request.js';
import type { TypingWatch } from './typing-watch.js';

// A modal takes the keyboard, so an answer this soon was a key meant for something else.
const TOO_SOON_MS = 500;
// Long enough for the next key of someone who is typing to be noticed.
const PAUSE_MS = 250;
const ASKED_AGAIN = 'Asked again: the answer came too fast to be sure that it was meant.\n\n';

/** The first button has the keyboard, so a stray Space or Enter presses it. It must decide nothing. */
export const ANSWER_IN_CHAT = 'Answer in Chat';
export const NO_MODAL = 'No modal';

/** Shows one modal at a time, and takes only a deliberate answer. */
export class Modals {
  readonly #queue = new OneAtATime();

  constructor(private readonly typing: TypingWatch) {}

  /**
   * Resolves to undefined for `refusal` or Escape, and to NO_MODAL if the user is in a terminal
   * or the question would not fit. Code cannot dismiss a modal, so after `signal` its answer is dropped.
   */
  ask(question: Question, choices: string[], refusal: string, signal: AbortSignal): Promise<string | undefined> {
    const buttons = [ANSWER_IN_CHAT, ...choices].map((title) => ({ title }));
    const items = [...buttons, { title: refusal, isCloseAffordance: true }];
    const answer = this.#queue.run(() => this.#askUntilMeant(question, items, signal));
    return untilAborted(answer, signal);
  }

  async #askUntilMeant(
    { title, detail }: Question,
    items: vscode.MessageItem[],
    signal: AbortSignal,
  ): Promise<string | undefined> {
    for (let again = ''; ; again = ASKED_AGAIN) {
      await this.typing.untilQuiet(signal);
      if (this.typing.isInTerminal || isLong(detail)) return NO_MODAL;
      const openedAt = performance.now();
      const options = { modal: true, detail: again + withFirmIndents(detail) };
      const choice = await vscode.window.showWarningMessage(title, options, ...items);
      if (!choice || choice.isCloseAffordance) return undefined;
      if (performance.now() - openedAt >= TOO_SOON_MS) return choice.title;
      await sleep(PAUSE_MS);
    }
  }
}

/** A dialog drops the spaces that start a line, and in a script they have a meaning. */
function withFirmIndents(text: string): string {
  return text.replace(/^[ \t]+/gm, (indent) => indent.replaceAll('\t', '    ').replaceAll(' ', '\u00A0'));
}
