import * as vscode from 'vscode';
import { Consent, type ConsentSubject } from '../../app/consent.js';
import type { ProjectInput, ProjectServer } from '../../mcp/project-server.js';
import type { Question } from '../approvals/describe-request.js';
import { withToken } from '../cancellation.js';
import { notificationText } from '../notification-text.js';
import { questionAbout } from './question.js';

const ALLOW = 'Allow';
const REFUSE = "Don't Allow";

export type Confirm = (question: Question, choices: string[], signal: AbortSignal) => Promise<string | undefined>;
type Answers = Record<string, string>;

/** The user's consent to each project server, and the inputs that they typed for that very content. */
export class Agreements {
  readonly #consent: Consent;

  constructor(
    private readonly context: Pick<vscode.ExtensionContext, 'workspaceState' | 'secrets'>,
    private readonly confirm: Confirm,
  ) {
    this.#consent = new Consent(context.workspaceState);
  }

  /** Undefined if the user has not said. */
  verdictOn(server: ProjectServer): boolean | undefined {
    return this.#consent.verdictOn(subjectOf(server));
  }

  /** The values of its inputs, or undefined if it may not start. */
  async answersFor(server: ProjectServer): Promise<Answers | undefined> {
    if (!this.verdictOn(server)) return undefined;
    if (server.inputs.length === 0) return {};
    const saved = JSON.parse((await this.context.secrets.get(subjectOf(server).key)) ?? '{}');
    return saved.fingerprint === server.fingerprint ? saved.answers : undefined;
  }

  /** Asks whatever is still open. */
  async settle(server: ProjectServer, signal: AbortSignal): Promise<void> {
    const subject = subjectOf(server);
    const ask = async (): Promise<boolean | undefined> => {
      const choice = await this.confirm(questionAbout(server), [ALLOW, REFUSE], signal);
      return choice === undefined ? undefined : choice === ALLOW;
    };
    if (!(await this.#consent.settle(subject, ask, signal)) || (await this.answersFor(server))) return;
    const answers: Answers = {};
    for (const input of server.inputs) {
      const answer = signal.aborted ? undefined : await askFor(input, server.name, signal);
      if (answer === undefined) return this.#consent.dismiss(subject, signal);
      answers[input.id] = answer;
    }
    await this.context.secrets.store(subject.key, JSON.stringify({ fingerprint: subject.fingerprint, answers }));
  }

  /** Without a verdict, the user is asked again. */
  async reset(server: ProjectServer, verdict?: false): Promise<void> {
    await this.#consent.set(subjectOf(server), verdict);
    await this.context.secrets.delete(subjectOf(server).key);
  }
}

function subjectOf({ folder, file, name, fingerprint }: ProjectServer): ConsentSubject {
  return { key: `mcp:${JSON.stringify([folder, file, name])}`, fingerprint };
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
