import * as vscode from 'vscode';
import type { PanelStatus } from '../../protocol/panel.js';
import type { Chat } from '../chat/chat.js';
import { ChangeList } from './change-list.js';
import type { PanelLink } from './panel-link.js';
import type { PanelServices } from './services.js';
import type { SlashCommands } from './slash-commands.js';

type Fetched = Pick<PanelStatus, 'model' | 'windowTokens' | 'commands'>;

const WINDOW_TIMEOUT_MS = 10_000;

/** Keeps one loaded panel up to date with the shown chat. The panel holds no truth: it is sent all that it shows. */
export class Feed implements vscode.Disposable {
  readonly #subscriptions: vscode.Disposable;
  readonly #fetched: Fetched = { model: null, windowTokens: null, commands: [] };
  readonly #latestFetch = new Map<keyof Fetched, Promise<unknown>>();
  #following: { chat: Chat; changes: ChangeList; subscription: vscode.Disposable } | undefined;
  #started = false;

  constructor(
    readonly link: PanelLink,
    private readonly services: PanelServices,
    private readonly slash: SlashCommands,
  ) {
    const { chats, models, approvals, knowledge } = services;
    this.#subscriptions = vscode.Disposable.from(
      chats.onDidChange(() => this.#follow()),
      approvals.onDidChange(() => this.#postStatus()),
      knowledge.onDidChangeActiveChip(() => this.#postStatus()),
      models.onDidChange(() => {
        void this.#fetch('model', models.name());
        void this.#fetch('windowTokens', Promise.resolve(null));
      }),
    );
  }

  /** The first status waits for the model's name, or the panel would offer a set-up for a moment. */
  async start(): Promise<void> {
    this.#follow();
    await this.#fetch('model', this.services.models.name());
    this.#started = true;
    this.#postStatus();
  }

  refreshCommands(): void {
    void this.#fetch('commands', this.slash.list());
  }

  dispose(): void {
    this.#subscriptions.dispose();
    this.#following?.subscription.dispose();
    this.#started = false;
  }

  #follow(): void {
    const chat = this.services.chats.shown;
    if (this.#following?.chat !== chat) {
      this.#following?.subscription.dispose();
      const changes = new ChangeList(chat);
      let { records } = chat;
      const subscription = chat.onEvent((event) => {
        // The user went back to an earlier message, or another window added to this chat. An end may not be stored.
        if (records !== chat.records && event.type !== 'turn_end') {
          records = chat.records;
          this.#postTranscript(chat);
        } else this.link.postEvent(event);
        this.#postStatusIf(changes.follow(event));
        if (event.type === 'assistant')
          void this.#fetch(
            'windowTokens',
            this.#windowTokens().catch(() => null),
          );
      });
      this.#following = { chat, changes, subscription };
      this.#postTranscript(chat);
      this.#postStatusIf(changes.count());
      this.refreshCommands();
    }
    this.#postStatus();
  }

  #postTranscript(chat: Chat): void {
    this.link.post({ type: 'transcript', chatId: chat.id, events: chat.transcript(), running: chat.running });
  }

  async #windowTokens(): Promise<number | null> {
    const model = await this.services.models.model();
    return (await model.contextWindow?.(AbortSignal.timeout(WINDOW_TIMEOUT_MS))) ?? null;
  }

  /** An answer that a later question has overtaken is dropped. */
  async #fetch<Key extends keyof Fetched>(key: Key, answer: Promise<Fetched[Key]>): Promise<void> {
    this.#latestFetch.set(key, answer);
    try {
      const value = await answer;
      if (this.#latestFetch.get(key) === answer) this.#fetched[key] = value;
      this.#postStatus();
    } catch (error) {
      this.services.report(error);
    }
  }

  #postStatusIf(changed: Promise<boolean>): void {
    changed.then((yes) => yes && this.#postStatus(), this.services.report);
  }

  #postStatus(): void {
    if (!this.#started) return;
    const { chats, approvals, knowledge } = this.services;
    const { id, mode, settings, queue, waitingFor, canRetry } = chats.shown;
    this.link.postStatus({
      ...this.#fetched,
      mode,
      sandbox: settings.sandbox,
      trusted: vscode.workspace.isTrusted,
      activeChip: knowledge.activeChip(),
      queued: queue.messages.map(({ id, draft }) => ({ id, text: draft.text })),
      waitingFor,
      canRetry,
      changes: this.#following?.changes.files ?? [],
      prompts: approvals.promptsOf(id),
    });
  }
}
