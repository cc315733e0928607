import type { Model } from '../models/model.js';
import { Secrets } from '../permissions/secrets/secrets.js';
import { untilAborted } from '../protocol/abort.js';
import type { Entry, Prompt, TurnOutcome } from '../protocol/entries.js';
import { agentTool } from '../tools/agent.js';
import { tellOfGuarded } from '../tools/support/command-report.js';
import { withoutSecrets } from './additions.js';
import { CallIds } from './call-ids.js';
import { compactNow } from './context/fit.js';
import { Memory } from './context/memory.js';
import { Windows } from './context/window.js';
import type { Conversation } from './conversation.js';
import { type Guidance, loadGuidance } from './guidance/guidance.js';
import type { Halt } from './halt.js';
import { runLoop } from './loop.js';
import { GO_ON } from './notes.js';
import { systemPrompt } from './prompt.js';
import type { SessionOptions } from './session-options.js';
import { subagentsOf } from './subagents.js';
import type { Tally } from './tally.js';
import { Toolbox } from './toolbox.js';

/** What the main conversation keeps from turn to turn. Its methods need the journal to be held. */
export class MainAgent {
  readonly secrets = new Secrets();
  readonly #windows = new Windows();
  readonly #callIds = new CallIds();
  #memory = new Memory();
  #folded: readonly Entry[] | undefined;
  #guidance: Guidance | undefined;
  #toolbox: Toolbox | undefined;
  #rounds = 0;

  constructor(private readonly options: SessionOptions) {}

  /** The tools offered in the latest turn. */
  get toolNames(): string[] {
    return this.#toolbox?.names ?? [];
  }

  async runTurn(prompt: Prompt | undefined, halt: Halt, tally: Tally): Promise<TurnOutcome> {
    this.#catchUp();
    if (prompt) await this.#recordPrompt(prompt, halt);
    else if (this.#memory.history.messages.at(-1)?.role === 'assistant') this.#record(GO_ON);
    if (this.#memory.history.messages.length === 0) throw new Error('There is no earlier message to take up again.');

    try {
      return await runLoop(await this.#conversation(halt, tally));
    } finally {
      this.#rounds += tally.rounds;
      // The model may never read a background command's output.
      const { shell, folders } = this.options.workspace;
      await tellOfGuarded(shell.held.values(), folders, (text) => this.#record({ type: 'notice', text }));
    }
  }

  async compact(focus: string | undefined, halt: Halt, tally: Tally): Promise<TurnOutcome> {
    this.#catchUp();
    const conversation = await this.#conversation(halt, tally);
    await compactNow(conversation, await conversation.model(), focus);
    return { outcome: 'done' };
  }

  async #recordPrompt(prompt: Prompt, halt: Halt): Promise<void> {
    const context = { secrets: this.secrets, workspace: this.options.workspace, halt, model: () => this.#model() };
    this.#record({ type: 'user', ...(await withoutSecrets(prompt, context)) });
  }

  /** A model's keys are masked from the moment that it is known. */
  async #model(name?: string): Promise<Model> {
    const model = await this.options.model(name);
    this.secrets.add(model.secrets);
    return model;
  }

  async #conversation(halt: Halt, tally: Tally): Promise<Conversation> {
    const memory = this.#memory;
    const { workspace, approver, permissions, interceptors = [], journal, trusted, prompt, onEvent } = this.options;
    const warn = (text: string): void => this.#record({ type: 'notice', text });
    this.#guidance ??= await loadGuidance({ workspace, home: journal.home, trusted, warn });
    const { instructions, subfolders, tools: skills } = this.#guidance;
    const tools = [...(await untilAborted(this.options.tools(halt.interrupted), halt.interrupted)), ...skills];
    const subagents = subagentsOf(this.options.subagents ?? [], tools, {
      conversation: () => conversation,
      model: (name) => this.#model(name),
      systemPrompt: (opening) => systemPrompt(workspace, instructions, { replace: opening }),
      store: (entry) => this.#store(entry),
    });
    this.#toolbox = new Toolbox([...tools, agentTool(subagents)], (tool) => permissions.offers(tool));
    const conversation: Conversation = {
      system: await systemPrompt(workspace, instructions, prompt),
      toolbox: this.#toolbox,
      subfolders,
      interceptors,
      memory,
      get seen() {
        return memory.seen;
      },
      windows: this.#windows,
      callIds: this.#callIds,
      secrets: this.secrets,
      roundLimit: this.#roundLimit(),
      halt,
      tally,
      workspace,
      approver,
      permissions,
      model: () => this.#model(),
      record: (entry) => this.#record(entry),
      // A server's error may quote the key.
      emit: (event) => onEvent(event.type === 'retry' ? this.secrets.maskAll(event) : event),
    };
    return conversation;
  }

  /** Adds an entry from outside the loop. */
  record(entry: Entry): void {
    if (this.#folded !== this.options.journal.records) this.#catchUp();
    this.#record(entry);
  }

  /** Follows the journal after a resume or another writer, and closes the calls that a crash left open. */
  #catchUp(): void {
    const { records } = this.options.journal;
    if (this.#folded !== records) {
      this.#memory = new Memory(records.filter(({ parentCallId }) => parentCallId === undefined));
      this.#callIds.addStored(records);
      this.#folded = records;
    }
    for (const result of this.#memory.history.missingResults()) this.#record(result);
  }

  #roundLimit(): Conversation['roundLimit'] {
    const { perTurn = Number.POSITIVE_INFINITY, perSession = Number.POSITIVE_INFINITY } = this.options.maxRounds ?? {};
    const left = perSession - this.#rounds;
    return left <= perTurn
      ? { rounds: left, message: `The session reached its limit of ${perSession} model rounds.` }
      : { rounds: perTurn, message: `The prompt reached its limit of ${perTurn} model rounds.` };
  }

  #record(entry: Entry): void {
    const record = this.options.journal.append(entry);
    this.#memory.add(entry);
    this.options.onEvent(record);
  }

  #store(entry: Entry): void {
    this.options.onEvent(this.options.journal.append(entry));
  }
}
