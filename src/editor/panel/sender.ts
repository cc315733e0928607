import * as vscode from 'vscode';
import type { TurnEndEntry } from '../../protocol/entries.js';
import type { Draft, HostMessage } from '../../protocol/panel.js';
import type { UndoResult } from '../../protocol/undo.js';
import type { Chat } from '../chat/chat.js';
import { notificationText } from '../notification-text.js';
import type { PanelServices } from './services.js';
import { SlashCommands } from './slash-commands.js';

const SHOW = 'Show Chat';

interface SenderHost {
  post(message: HostMessage): void;
  /** Puts a message that the model never got back into the input. */
  giveBack(draft: Draft): void;
  onPreparingChange(): void;
  shows(chatId: string): boolean;
  reveal(chat: Chat): Promise<void>;
}

/** Starts the turns that the user asks for in the panel, and sees to it that no message is lost. */
export class Sender {
  readonly slash: SlashCommands;
  /** Sent, and not yet handed to their chat. */
  readonly preparing: Draft[] = [];
  // Gathering attachments takes time, and messages must not overtake each other.
  #line: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly services: PanelServices,
    private readonly host: SenderHost,
  ) {
    const compact = async (chat: Chat, focus: string): Promise<void> => {
      if (chat.running) throw new Error('Stop the turn, or let it end, before /compact.');
      void this.#seeThrough(chat, chat.compact(focus || undefined));
    };
    this.slash = new SlashCommands({ home: services.home, report: services.report, post: host.post, compact });
  }

  send(chat: Chat, draft: Draft): void {
    const { knowledge } = this.services;
    this.#inLine(chat, draft, async () => {
      const text = await this.slash.interpret(chat, draft.text);
      if (text === undefined) {
        // A command has no use for them, so they wait for the next message.
        const chips = draft.chips.filter(({ ref }) => ref !== knowledge.activeChip()?.ref);
        if (chips.length + draft.images.length > 0) this.host.giveBack({ ...draft, text: '', chips });
        return undefined;
      }
      const prompt = { text, attachments: await knowledge.attachmentsOf(draft.chips), images: draft.images };
      return () => {
        if (chat.running) chat.queue.add(draft, prompt);
        else void this.#seeThrough(chat, chat.send(prompt, draft));
      };
    });
  }

  retry(chat: Chat): void {
    if (!chat.running && chat.canRetry) void this.#seeThrough(chat, chat.send());
  }

  /** The entry that names these is on the branch that an edited prompt leaves behind. */
  #reportLeft({ conflicts, uncertain, uncovered }: UndoResult): void {
    const left = [
      ...conflicts.map((path) => `${path} (changed since)`),
      ...uncertain.map((path) => `${path} (uncertain: it may be your own work)`),
      ...uncovered.map(({ path, reason }) => `${path} (${reason})`),
    ];
    const choice = uncertain.length > 0 ? ' /undo all takes uncertain changes back, a turn at a time.' : '';
    if (left.length > 0) this.services.report(`Not undone: ${left.join(', ')}.${choice}`);
  }

  resend(chat: Chat, turn: number, text: string, undoFiles: boolean): void {
    const draft = { text, chips: [], images: [] };
    const mustBeIdle = (): void => {
      if (chat.running) throw new Error('Stop the turn, or let it end, before you edit a message.');
    };
    this.#inLine(chat, draft, async () => {
      const earlier = chat.records.find(({ id }) => id === turn);
      if (earlier?.type !== 'user') throw new Error('That message is no longer part of this chat.');
      mustBeIdle();
      if (undoFiles) this.#reportLeft(await chat.session.undo({ fromTurn: turn }));
      const prompt = { text, attachments: earlier.attachments, images: earlier.images };
      return () => {
        mustBeIdle();
        void this.#seeThrough(chat, chat.resend(turn, prompt, draft));
      };
    });
  }

  /** `prepare` resolves to the step that hands the message over, if there is one. After a Stop, that is not taken. */
  #inLine(chat: Chat, draft: Draft, prepare: () => Promise<(() => void) | undefined>): void {
    const { stops } = chat;
    const earlier = this.#line;
    const isStopped = (): boolean => chat.stops !== stops;
    this.preparing.push(draft);
    this.host.onPreparingChange();
    this.#line = this.services.chats.using(chat, async () => {
      await earlier;
      try {
        if (isStopped()) return this.host.giveBack(draft);
        const handOver = await prepare();
        if (handOver && isStopped()) this.host.giveBack(draft);
        else handOver?.();
      } catch (error) {
        this.host.giveBack(draft);
        this.services.report(error);
      } finally {
        this.preparing.shift();
        this.host.onPreparingChange();
      }
    });
  }

  async #seeThrough(chat: Chat, turn: Promise<TurnEndEntry>): Promise<void> {
    const end = await turn.catch(this.services.report);
    this.services.chats.release(chat);
    if (end && end.outcome !== 'interrupted' && !this.host.shows(chat.id))
      await this.#announce(chat, end).catch(this.services.report);
  }

  async #announce({ id, records }: Chat, end: TurnEndEntry): Promise<void> {
    const task = notificationText(records.findLast((record) => record.type === 'user')?.text ?? '', 60);
    const choice = await (end.outcome === 'failed'
      ? vscode.window.showErrorMessage(
          notificationText(`Deckhand could not finish "${task}". ${end.failure.message}`),
          SHOW,
        )
      : vscode.window.showInformationMessage(`Deckhand has finished: ${task}`, SHOW));
    if (choice) await this.host.reveal(this.services.chats.open(id));
  }
}
