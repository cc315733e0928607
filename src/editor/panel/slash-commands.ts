import * as vscode from 'vscode';
import { expandCommand, findPromptCommands, type PromptCommand } from '../../engine/guidance/prompt-commands.js';
import type { GuidanceSource } from '../../engine/guidance/read-guidance.js';
import type { HostMessage, PanelStatus } from '../../protocol/panel.js';
import { DiskFiles } from '../../workspace/files/disk-files.js';
import type { Chat } from '../chat/chat.js';
import { workspaceFolders } from '../workspace/editor-workspace.js';

const KEYS = `Type \`@\` to add a file, a folder, a symbol, the problems, the git diff or the terminal's last output. \
Shift+Enter starts a new line, and the up arrow recalls a prompt. A message sent during work reaches the model at its next step.`;

interface Action {
  name: string;
  description: string;
  run(chat: Chat, args: string): unknown;
}

interface SlashHost {
  home: string;
  post(message: HostMessage): void;
  compact(chat: Chat, focus: string): Promise<void>;
  report(error: unknown): void;
}

/** Messages that start with a slash and a command's name. Any other message, such as a path, is a prompt. */
export class SlashCommands {
  readonly #warned = new Set<string>();
  readonly #actions: Action[] = [
    {
      name: 'compact',
      description: 'Summarise the chat to free context',
      run: (chat, args) => this.host.compact(chat, args),
    },
    {
      name: 'model',
      description: 'Choose the model',
      run: (_, args) => {
        const chosen = vscode.commands.executeCommand('deckhand.pickModel', args);
        // The next message waits for a named model, but not for a list that may be left open.
        return args ? chosen : undefined;
      },
    },
    {
      name: 'undo',
      description: `Take back the last turn's changes; with "all", uncertain ones too`,
      run: (chat, words) => this.#reverse(chat, 'undo', /^(--)?all$/i.test(words.trim())),
    },
    { name: 'redo', description: 'Bring back what was undone', run: (chat) => this.#reverse(chat, 'redo') },
    { name: 'help', description: 'List the commands and keys', run: () => this.#help() },
  ];

  constructor(private readonly host: SlashHost) {}

  async list(): Promise<PanelStatus['commands']> {
    const prompts = await this.#promptCommands();
    return [...this.#actions, ...prompts].map(({ name, description }) => ({ name, description }));
  }

  /** Runs the command that `text` names. Resolves to the prompt to send, if there is one. */
  async interpret(chat: Chat, text: string): Promise<string | undefined> {
    const [, typed, args = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
    if (typed === undefined) return text;
    const isTyped = ({ name }: { name: string }): boolean => name === typed.toLowerCase();
    const action = this.#actions.find(isTyped);
    if (action) return void (await action.run(chat, args));
    const command = (await this.#promptCommands()).find(isTyped);
    return command ? expandCommand(command, args) : text;
  }

  #promptCommands(): Promise<PromptCommand[]> {
    const source: GuidanceSource = {
      home: this.host.home,
      trusted: vscode.workspace.isTrusted,
      workspace: { folders: workspaceFolders(), files: new DiskFiles() },
      warn: (text) => {
        if (!this.#warned.has(text)) this.host.report(text);
        this.#warned.add(text);
      },
    };
    const builtIn = this.#actions.map(({ name }) => name);
    return findPromptCommands(source, builtIn);
  }

  async #reverse(chat: Chat, direction: 'undo' | 'redo', all = false): Promise<void> {
    const { restored, conflicts, uncertain, uncovered } = await chat.reverse(direction, undefined, { all });
    if (restored.length + conflicts.length + uncertain.length + uncovered.length === 0)
      this.host.post({ type: 'aside', markdown: `There is nothing to ${direction}.` });
  }

  async #help(): Promise<void> {
    const commands = (await this.list()).map(({ name, description }) => `- \`/${name}\` ${description}`);
    this.host.post({ type: 'aside', markdown: `${commands.join('\n')}\n\n${KEYS}` });
  }
}
