import { oneAtATime, unanswered } from '../../app/approvers.js';
import { untilAborted } from '../../protocol/abort.js';
import type { ApprovalRequest, Approver, Verdict } from '../../protocol/approval.js';
import type { Listeners } from './listeners.js';
import { robotaToolArgs, robotaToolName } from './tool-names.js';

type PromptEvent = 'permission_request' | 'ask_request';

/** Puts the engine's requests to the listeners, one at a time, and takes their answers by id. */
export class Prompts {
  readonly approver: Approver = oneAtATime((request, signal) => this.#ask(request, signal));
  #open: { event: PromptEvent; id: string; settle(verdict: Verdict): void } | undefined;

  constructor(private readonly listeners: Listeners) {}

  /** Only the three words for yes allow: a truthy "no" or `{ allow: false }` must not. */
  resolvePermission(id: string, result: unknown): void {
    const remember = result === 'allow-session' ? 'session' : result === 'allow-project' ? 'always' : undefined;
    this.#settle('permission_request', id, remember ? { allow: true, remember } : { allow: result === true });
  }

  resolveAsk(id: string, answers: readonly string[] | null): void {
    if (answers !== null && !(Array.isArray(answers) && answers.every((answer) => typeof answer === 'string'))) {
      throw new Error('Invalid response: expected one text for each question, or null.');
    }
    const declined: Verdict = { allow: false, reason: 'The user chose not to answer.' };
    this.#settle('ask_request', id, answers ? { allow: true, answers: [...answers] } : declined);
  }

  #settle(event: PromptEvent, id: string, verdict: Verdict): void {
    if (this.#open?.event === event && this.#open.id === id) this.#open.settle(verdict);
  }

  async #ask(request: ApprovalRequest, signal: AbortSignal): Promise<Verdict> {
    const { callId: id, tool, input, effects } = request;
    const questions = effects.find((effect) => effect.kind === 'questions')?.questions;
    const event = questions ? 'ask_request' : 'permission_request';
    if (!this.listeners.has(event)) return unanswered(request);

    const answer = new Promise<Verdict>((settle) => {
      this.#open = { event, id, settle };
    });
    if (questions) this.listeners.emit(event, { id, questions });
    else this.listeners.emit(event, { id, toolName: robotaToolName(tool), toolArgs: robotaToolArgs(tool, input) });
    const verdict = await untilAborted(answer, signal).catch((): Verdict => ({ allow: false }));
    this.#open = undefined;
    this.listeners.emit('prompt_resolved', { id });
    return verdict;
  }
}
