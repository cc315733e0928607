import { resolve } from 'node:path';
import type { Chat } from '../../app/chat.js';
import { openChat } from '../../app/open-chat.js';
import { COMPACT } from '../../app/slash-commands.js';
import { readChatName, writeChatName } from '../../store/chat-name.js';
import { chatOptionsOf } from './chat-options.js';
import { checkSessionOptions } from './check-options.js';
import { type Listener, Listeners } from './listeners.js';
import type { IInteractiveSessionOptions, TPermissionResult, TProjectAccess } from './options.js';
import { Prompts } from './prompts.js';
import type { TUniversalMessage } from './provider-types.js';
import type {
  ICommand,
  ICommandResult,
  IContextWindowState,
  IInteractiveSessionEvents,
  IToolState,
  ITurnHandle,
} from './session-types.js';
import { transcriptOf } from './transcript.js';
import { TurnRunner } from './turn-runner.js';

/** One conversation, with events, abort and resume. */
export class InteractiveSession {
  readonly projectAccess: TProjectAccess;
  readonly #listeners = new Listeners((error) => this.#turns.fail(error));
  readonly #prompts = new Prompts(this.#listeners);
  readonly #chat: Chat;
  readonly #turns: TurnRunner;
  /** A name waits here until there is a journal to put it beside. */
  #unsavedName: string | undefined;

  /** Throws if an option is not valid. */
  constructor(options: IInteractiveSessionOptions) {
    checkSessionOptions(options);
    const cwd = resolve(options.cwd ?? '');
    this.projectAccess = options.projectAccess ?? {
      status: 'restricted',
      reason: 'WorkspaceAuthorityRequired',
      trustState: 'untrusted',
      displayPath: cwd,
    };
    this.#chat = openChat({
      ...chatOptionsOf(cwd, options),
      approver: this.#prompts.approver,
      answersQuestions: () => this.#listeners.has('ask_request'),
    });
    this.#turns = new TurnRunner(this.#chat, this.#listeners);
    if (options.sessionName !== undefined) this.setName(options.sessionName);
    this.on('thinking', (started) => {
      if (!started && this.#unsavedName !== undefined) this.setName(this.#unsavedName);
    });
  }

  /** A listener that throws ends the turn, and `completed` rejects with its error. */
  on<Name extends keyof IInteractiveSessionEvents>(event: Name, listener: Listener<Name>): void {
    this.#listeners.on(event, listener);
  }

  off<Name extends keyof IInteractiveSessionEvents>(event: Name, listener: Listener<Name>): void {
    this.#listeners.off(event, listener);
  }

  /** Resolves as soon as the prompt is running or queued. */
  async submit(text: string): Promise<ITurnHandle> {
    if (typeof text !== 'string' || text.trim() === '') throw new Error('Invalid prompt: expected some text.');
    return this.#turns.submit(text);
  }

  /** Summarises the conversation, after the prompts that wait. */
  async compactContext(instructions?: string): Promise<void> {
    await this.#turns.compact(instructions);
  }

  /** Ends the running turn and its tool at once, and empties the queue. */
  abort(): void {
    this.#chat.stop();
  }

  cancelQueue(): void {
    this.#chat.queue.takeBack();
  }

  /** Ends the turn, the queue and every process that the session started. */
  shutdown(): Promise<void> {
    return this.#turns.close();
  }

  /** Does nothing if the request is no longer open. */
  resolvePermission(id: string, result: TPermissionResult): void {
    this.#prompts.resolvePermission(id, result);
  }

  /** Takes one text for each question, or null to decline. */
  resolveAsk(id: string, response: readonly string[] | null): void {
    this.#prompts.resolveAsk(id, response);
  }

  listCommands(): ICommand[] {
    return [{ name: COMPACT.name, description: COMPACT.description }];
  }

  /** Resolves to null if there is no such command. */
  async executeCommand(name: string, args = ''): Promise<ICommandResult | null> {
    if (name !== COMPACT.name) return null;
    await this.compactContext(args.trim() || undefined);
    return { success: true, message: 'The conversation was summarised.' };
  }

  getSessionId(): string {
    return this.#chat.id;
  }

  getMessages(): TUniversalMessage[] {
    return transcriptOf(this.#chat.journal.records);
  }

  getContextState(): IContextWindowState {
    return this.#turns.context;
  }

  getStreamingText(): string {
    return this.#turns.running?.stream.text ?? '';
  }

  getActiveTools(): IToolState[] {
    return this.#turns.running?.activeTools ?? [];
  }

  isExecuting(): boolean {
    return this.#turns.running !== undefined;
  }

  getName(): string | undefined {
    return this.#unsavedName ?? readChatName(this.#chat.journal.path);
  }

  setName(name: string): void {
    this.#unsavedName = this.#chat.journal.exists() ? undefined : name;
    if (this.#unsavedName === undefined) writeChatName(this.#chat.journal.path, name);
  }
}
