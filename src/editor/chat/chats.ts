import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { messageOf } from '../../protocol/failure.js';
import { PERMISSION_MODES } from '../../protocol/modes.js';
import type { Draft } from '../../protocol/panel.js';
import { notificationText } from '../notification-text.js';
import { Chat, type ChatSettings } from './chat.js';
import type { ChatServices } from './editor-session.js';

const SHOWN_CHAT = 'shownChat';

/** The open chats of this window, and which of them the panel shows, also after a reload. */
export class Chats implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  /** Fires when another chat is shown, or an open one changes. */
  readonly onDidChange = this.#changed.event;
  readonly #open = new Map<string, Chat>();
  /** A chat that is opened again must not come back with a wider mode than the user gave it. */
  readonly #settingsOfClosed = new Map<string, ChatSettings>();
  /** Has a chat once for each job that uses it. */
  readonly #used: Chat[] = [];
  readonly #subscriptions: vscode.Disposable;
  #shown: Chat | undefined;

  constructor(
    private readonly services: ChatServices,
    private readonly state: vscode.Memento,
  ) {
    this.#subscriptions = vscode.Disposable.from(
      this.#changed,
      vscode.workspace.onDidChangeConfiguration((event) => {
        const { mode, sandbox } = defaultSettings();
        if (event.affectsConfiguration('deckhand.permissionMode')) this.#shown?.change({ mode });
        if (event.affectsConfiguration('deckhand.sandbox')) this.#shown?.change({ sandbox });
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.#changed.fire()),
    );
  }

  get shown(): Chat {
    if (!this.#shown) {
      this.#shown = this.#restore();
      this.#remember(this.#shown);
    }
    return this.#shown;
  }

  get unsent(): Draft[] {
    return [...this.#open.values()].flatMap(({ unsent }) => unsent);
  }

  create(): Chat {
    return this.open(randomUUID());
  }

  /** The chat as it is open in this window, or else from its journal. */
  open(id: string, settings = this.#settingsOfClosed.get(id) ?? defaultSettings()): Chat {
    const open = this.#open.get(id);
    if (open) return open;
    const chat = new Chat(id, settings, this.services);
    chat.onDidChange(() => {
      if (chat === this.#shown) this.#remember(chat);
      this.#changed.fire();
    });
    this.#open.set(id, chat);
    return chat;
  }

  isRunning(id: string): boolean {
    return this.#open.get(id)?.running ?? false;
  }

  /** The chat that it replaces goes on until its turn ends. */
  show(chat: Chat): void {
    const replaced = this.#shown;
    this.#shown = chat;
    this.#remember(chat);
    this.#changed.fire();
    if (replaced) this.release(replaced);
  }

  /** Ends a chat's session, and so its background commands, unless it is shown, at work or in use. */
  release(chat: Chat): void {
    const needed = chat === this.#shown || chat.running || this.#used.includes(chat);
    if (!needed && this.#open.get(chat.id) === chat) void this.close(chat.id);
  }

  /** Keeps a chat open during `work`, also if the user turns to another. */
  async using<Result>(chat: Chat, work: () => Promise<Result>): Promise<Result> {
    this.#used.push(chat);
    try {
      return await work();
    } finally {
      this.#used.splice(this.#used.indexOf(chat), 1);
      this.release(chat);
    }
  }

  async close(id: string): Promise<void> {
    const chat = this.#open.get(id);
    if (!chat) return;
    this.#open.delete(id);
    this.#settingsOfClosed.set(id, chat.settings);
    await chat.close();
  }

  stopAll(): void {
    for (const chat of this.#open.values()) chat.stop();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((id) => this.close(id)));
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #remember({ id, settings }: Chat): void {
    void this.state.update(SHOWN_CHAT, { id, settings });
  }

  #restore(): Chat {
    const saved = this.state.get<{ id: string; settings: ChatSettings }>(SHOWN_CHAT);
    try {
      return saved ? this.open(saved.id, saved.settings) : this.create();
    } catch (error) {
      void vscode.window.showErrorMessage(notificationText(`The last chat cannot be opened. ${messageOf(error)}`));
      return this.create();
    }
  }
}

function defaultSettings(): ChatSettings {
  const configuration = vscode.workspace.getConfiguration('deckhand');
  const wanted = String(configuration.get('permissionMode')).toLowerCase();
  return {
    mode: PERMISSION_MODES.find((mode) => mode === wanted) ?? 'default',
    sandbox: configuration.get('sandbox') === true,
  };
}
