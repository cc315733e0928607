import * as vscode from 'vscode';
import { logLineOf } from '../../engine/log-line.js';
import type { Session } from '../../engine/session.js';
import type { Prompt, TurnEndEntry } from '../../protocol/entries.js';
import type { SessionEvent } from '../../protocol/events.js';
import type { PermissionMode } from '../../protocol/modes.js';
import type { Draft } from '../../protocol/panel.js';
import type { ChatChange, UndoOptions, UndoResult, UndoScope } from '../../protocol/undo.js';
import { Journal } from '../../store/journal.js';
import { workspaceFolders } from '../workspace/editor-workspace.js';
import { type ChatServices, type EditorSession, openEditorSession } from './editor-session.js';
import { OpenEvents } from './open-events.js';
import { joinPrompts, SendQueue } from './send-queue.js';

const TELL_WAIT_AFTER_MS = 500;

export interface ChatSettings {
  mode: PermissionMode;
  sandbox: boolean;
}

/** One conversation of this window, shown or not. */
export class Chat {
  readonly #events = new vscode.EventEmitter<SessionEvent>();
  readonly onEvent = this.#events.event;
  readonly #changed = new vscode.EventEmitter<void>();
  /** Fires when the mode, the sandbox, `unsent`, `canRetry` or `waitingFor` changes. */
  readonly onDidChange = this.#changed.event;
  readonly queue = new SendQueue(() => this.#changed.fire());
  readonly #journal: Journal;
  readonly #open = new OpenEvents();
  #settings: ChatSettings;
  #engine: (EditorSession & { madeFor: string }) | undefined;
  #running = false;
  #stops = 0;
  /** Handed to the engine, and not yet in the journal. */
  #unstored: Draft[] = [];
  #waitingFor: string | null = null;
  /** The last turn has stored no prompt and took up none: it was a compaction, or it failed first. */
  #lastTurnHadNoPrompt = false;

  constructor(
    readonly id: string,
    settings: ChatSettings,
    private readonly services: ChatServices,
  ) {
    this.#settings = settings;
    this.#journal = new Journal(services.home, id, workspaceFolders());
    if (this.#journal.exists()) this.#journal.load();
  }

  get running(): boolean {
    return this.#running;
  }

  /** How often it was stopped or closed. What the user asked for before the last time must not start. */
  get stops(): number {
    return this.#stops;
  }

  /** The messages that a reload would lose, oldest first. */
  get unsent(): Draft[] {
    return [...this.#unstored, ...this.queue.messages.map(({ draft }) => draft)];
  }

  /** Whether the last turn left work to take up again. Without any, the model would go on with an earlier task. */
  get canRetry(): boolean {
    const last = this.records.findLast(
      (record) => record.type === 'user' || (record.type === 'turn_end' && record.outcome !== 'failed'),
    );
    return last?.type === 'user' && !this.#lastTurnHadNoPrompt;
  }

  /** What holds the turn up, if that is neither the model nor a tool. */
  get waitingFor(): string | null {
    return this.#waitingFor;
  }

  /** As the user chose them. An untrusted workspace overrides the mode. */
  get settings(): ChatSettings {
    return this.#settings;
  }

  get mode(): PermissionMode {
    return vscode.workspace.isTrusted ? this.#settings.mode : 'plan';
  }

  get records(): Journal['records'] {
    return this.#journal.records;
  }

  /** A session is made for a set of folders and a level of trust, so a change of either needs a new one. */
  get session(): Session {
    const madeFor = JSON.stringify([vscode.workspace.isTrusted, workspaceFolders()]);
    if (!this.#engine || (this.#engine.madeFor !== madeFor && !this.#running)) {
      void this.#engine?.close();
      this.#engine = { ...this.#openSession(), madeFor };
    }
    return this.#engine.session;
  }

  change(settings: Partial<ChatSettings>): void {
    this.#settings = { ...this.#settings, ...settings };
    this.#engine?.session.permissions.setMode(this.mode);
    this.#engine?.session.permissions.setSandbox(this.#settings.sandbox);
    this.#changed.fire();
  }

  /** All that a fresh panel needs to show this chat as it is now. */
  transcript(): SessionEvent[] {
    return [...this.#journal.records, ...this.#open.events];
  }

  async changes(): Promise<ChatChange[]> {
    return this.#journal.exists() ? this.session.changes() : [];
  }

  /** Queued behind a turn, it would take back work that the user has not seen yet. */
  async reverse(direction: 'undo' | 'redo', scope?: UndoScope, options?: UndoOptions): Promise<UndoResult> {
    if (this.#running) throw new Error(`Stop the turn, or let it end, before you ${direction} changes.`);
    return this.session[direction](scope, options);
  }

  /** Without a prompt, it takes up the last turn again. `draft` is the prompt as the user left it in the input. */
  send(prompt?: Prompt, draft?: Draft): Promise<TurnEndEntry> {
    this.#lastTurnHadNoPrompt = prompt !== undefined;
    return this.#runTurn((session) => session.send(prompt), draft);
  }

  resend(turn: number, prompt: Prompt, draft: Draft): Promise<TurnEndEntry> {
    this.#lastTurnHadNoPrompt = true;
    return this.#runTurn((session) => session.resend(turn, prompt), draft);
  }

  compact(focus: string | undefined): Promise<TurnEndEntry> {
    this.#lastTurnHadNoPrompt = true;
    return this.#runTurn((session) => session.compact(focus));
  }

  stop(): void {
    this.#stops++;
    this.#engine?.session.stop();
  }

  async close(): Promise<void> {
    this.stop();
    // A reload may not wait for the turn to end.
    for (const { draft } of this.queue.take().toReversed()) this.services.giveBack(draft);
    await this.#engine?.close();
    this.#events.dispose();
    this.#changed.dispose();
  }

  /**
   * Runs a turn, and another for a message that was queued too late to join it. `draft` is what `start` sends.
   * Whatever has not reached the journal by the end goes back to the user.
   */
  async #runTurn(start: (session: Session) => Promise<TurnEndEntry>, draft?: Draft): Promise<TurnEndEntry> {
    const stops = this.#stops;
    try {
      this.#setUnstored(draft ? [draft] : []);
      let end = await start(this.#busySession());
      while (end.outcome === 'done' && stops === this.#stops && this.queue.messages.length > 0) {
        this.#lastTurnHadNoPrompt = true;
        end = await this.#busySession().send(this.#takeQueued());
      }
      return end;
    } finally {
      const { unsent } = this;
      this.#setUnstored([]);
      this.queue.take();
      for (const left of unsent.toReversed()) this.services.giveBack(left);
    }
  }

  #busySession(): Session {
    const { session } = this;
    this.#running = true;
    return session;
  }

  #takeQueued(): Prompt {
    const messages = this.queue.take();
    this.#setUnstored(messages.map(({ draft }) => draft));
    return joinPrompts(messages);
  }

  #setUnstored(drafts: Draft[]): void {
    this.#unstored = drafts;
    this.#changed.fire();
  }

  async #waitFor<Result>(what: string, work: Promise<Result>): Promise<Result> {
    const tell = (waitingFor: string | null): void => {
      this.#waitingFor = waitingFor;
      this.#changed.fire();
    };
    const timer = setTimeout(() => tell(what), TELL_WAIT_AFTER_MS);
    try {
      return await work;
    } finally {
      clearTimeout(timer);
      if (this.#waitingFor === what) tell(null);
    }
  }

  #openSession(): EditorSession {
    const owner = {
      id: this.id,
      journal: this.#journal,
      mode: this.mode,
      sandbox: this.#settings.sandbox,
      setMode: (mode: PermissionMode) => this.change({ mode }),
      takeQueued: () => (this.queue.messages.length > 0 ? [{ type: 'user' as const, ...this.#takeQueued() }] : []),
      waitFor: <Result>(what: string, work: Promise<Result>) => this.#waitFor(what, work),
      queuedSignal: () => this.queue.filled,
      onEvent: (event: SessionEvent) => this.#onEvent(event),
    };
    return openEditorSession(owner, this.services);
  }

  #onEvent(event: SessionEvent): void {
    if (event.type === 'turn_start' || event.type === 'turn_end') this.#running = event.type === 'turn_start';
    if (event.type === 'user' && !event.parentCallId) {
      this.#lastTurnHadNoPrompt = false;
      this.#setUnstored([]);
    }
    const approvedPlan = event.type === 'tool_result' && event.status === 'ok' && event.detail?.kind === 'plan';
    if (approvedPlan) this.change({ mode: this.session.permissions.mode });
    const [level, line] = logLineOf(event) ?? [];
    // VS Code hides the debug level by default.
    if (level) this.services.log.write(level === 'debug' ? 'info' : level, `[${this.id.slice(0, 8)}] ${line}`);
    this.#open.add(event);
    this.#events.fire(event);
  }
}
