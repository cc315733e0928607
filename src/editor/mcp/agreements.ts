import * as vscode from 'vscode';
import type { ProjectInput, ProjectServer } from '../../mcp/project-server.js';
import type { Question } from '../approvals/describe-request.js';
import { withToken } from '../cancellation.js';
import { notificationText } from '../notification-text.js';
import { questionAbout } from './question.js';

const ALLOW = 'Allow';
const REFUSE = "Don't Allow";

export type Confirm = (question: Question, choices: string[], signal: AbortSignal) => Promise<string | undefined>;
type Answers = Record<string, string>;

/** What the user said to each project server. It holds for that very content only, as do the inputs they typed. */
export class Agreements {
  /** Questions closed without an answer. They come back in the next window, not at each turn. */
  readonly #dismissed = new Map<string, string>();

  constructor(
    private readonly context: Pick<vscode.ExtensionContext, 'workspaceState' | 'secrets'>,
    private readonly confirm: Confirm,
  ) {}

  /** Undefined if the user has not said. */
  verdictOn(server: ProjectServer): boolean | undefined {
    const saved = this.context.workspaceState.get<{ fingerprint: string; allowed: boolean }>(keyOf(server));
    return saved?.fingerprint === server.fingerprint ? saved.allowed : undefined;
  }

  /** The values of its inputs, or undefined if it may not start. */
  async answersFor(server: ProjectServer): Promise<Answers | undefined> {
    if (!this.verdictOn(server)) return undefined;
    if (server.inputs.length === 0) return {};
    const saved = JSON.parse((await this.context.secrets.get(keyOf(server))) ?? '{}');
    return saved.fingerprint === server.fingerprint ? saved.answers : undefined;
  }

  /** Asks whatever is still open. */
  async settle(server: ProjectServer, signal: AbortSignal): Promise<void> {
    const { fingerprint } = server;
    if (signal.aborted || this.#dismissed.get(keyOf(server)) === fingerprint) return;
    if (this.verdictOn(server) === undefined) {
      const choice = await this.confirm(questionAbout(server), [ALLOW, REFUSE], signal);
      if (choice === undefined) return this.#dismiss(server, signal);
      await this.context.workspaceState.update(keyOf(server), { fingerprint, allowed: choice === ALLOW });
    }
    if (!this.verdictOn(server) || (await this.answersFor(server))) return;
    const answers: Answers = {};
    for (const input of server.inputs) {
      const answer = signal.aborted ? undefined : await askFor(input, server.name, signal);
      if (answer === undefined) return this.#dismiss(server, signal);
      answers[input.id] = answer;
    }
    await this.context.secrets.store(keyOf(server), JSON.stringify({ fingerprint, answers }));
  }

  refuse(server: ProjectServer): Promise<void> {
    return this.#reset(server, { fingerprint: server.fingerprint, allowed: false });
  }

  forget(server: ProjectServer): Promise<void> {
    return this.#reset(server, undefined);
  }

  async #reset(server: ProjectServer, verdict: object | undefined): Promise<void> {
    this.#dismissed.delete(keyOf(server));
    await this.context.workspaceState.update(keyOf(server), verdict);
    await this.context.secrets.delete(keyOf(server));
  }

  #dismiss(server: ProjectServer, signal: AbortSignal): void {
    if (!signal.aborted) this.#dismissed.set(keyOf(server), server.fingerprint);
  }
}

function keyOf({ folder, file, name }: ProjectServer): string {
  return `mcp:${JSON.stringify([folder, file, name])}`;
}

function askFor(input: ProjectInput, server: string, signal: AbortSignal): Promise<string | undefined> {
  const box = { title: notificationText(`MCP server ${server}`), ignoreFocusOut: true };
  const prompt = notificationText(input.description ?? input.id);
  return withToken(signal, (token) =>
    input.type === 'pickString'
      ? vscode.window.showQuickPick(input.options ?? [], { ...box, placeHolder: prompt }, token)
      : vscode.window.showInputBox({ ...box, prompt, value: input.default, password: input.password }, token),
  );
}
