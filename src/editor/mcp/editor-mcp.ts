import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { McpServers } from '../../mcp/servers.js';
import { untilAborted } from '../../protocol/abort.js';
import { messageOf } from '../../protocol/failure.js';
import { OneAtATime } from '../../protocol/one-at-a-time.js';
import type { Tool } from '../../tools/tool.js';
import { notificationText } from '../notification-text.js';
import { Agreements, type Confirm } from './agreements.js';
import { readSources, SETTING, type Sources } from './sources.js';
import { pickFromStatus } from './status-pick.js';

const SHOW_SERVERS = 'Show Servers';

interface McpHost {
  env: NodeJS.ProcessEnv;
  /** Takes the model's keys out of `env`. */
  hideKeys(): Promise<void>;
  confirm: Confirm;
  log(line: string): void;
}

/** The MCP servers of one window, which all of its chats share. */
export class EditorMcp implements vscode.Disposable {
  readonly #host: McpHost;
  readonly #agreements: Agreements;
  readonly #servers: McpServers;
  readonly #closing = new AbortController();
  /** Problems that the user has been told of, and servers that they know have failed. */
  #told = new Set<string>();
  readonly #lacking = new Set<string>();
  readonly #failed = new Set<string>();
  /** Two chats that start together must not ask the same question twice. */
  readonly #asking = new OneAtATime();

  constructor(context: vscode.ExtensionContext, host: McpHost) {
    this.#host = host;
    this.#agreements = new Agreements(context, (...question) => host.confirm(...question));
    this.#servers = new McpServers(
      {},
      {
        cwd: homedir(),
        env: host.env,
        onLog: (line) => host.log(line),
        onChange: () => this.#tellFailures(),
      },
    );
  }

  /** Follows the settings and the project's files, asking about what is new. Gives no tools once `signal` fires. */
  async tools(signal: AbortSignal): Promise<Tool[]> {
    try {
      await untilAborted(this.#ask(signal), signal);
      await this.#apply();
      return await untilAborted(this.#servers.tools(), signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      return [];
    }
  }

  async showStatus(): Promise<void> {
    const sources = await this.#apply();
    const choice = await pickFromStatus(sources, this.#servers.status(), (it) => this.#agreements.verdictOn(it));
    if (!choice) return;
    if (choice.action === 'settings') {
      await vscode.commands.executeCommand('workbench.action.openSettings', SETTING);
      return;
    }
    if (choice.action === 'restart') {
      this.#failed.delete(choice.name);
      this.#servers.restart(choice.name);
    } else if (choice.action === 'refuse') await this.#agreements.reset(choice.server, false);
    else {
      await this.#agreements.reset(choice.server);
      await this.#asking.run(() => this.#agreements.settle(choice.server, this.#closing.signal));
    }
    await this.#apply();
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.#servers.close();
  }

  dispose(): void {
    void this.close();
  }

  #ask(signal: AbortSignal): Promise<void> {
    return this.#asking.run(async () => {
      const { project } = await readSources();
      for (const server of project) {
        await this.#agreements.settle(server, AbortSignal.any([signal, this.#closing.signal]));
      }
    });
  }

  /** Reads the files afresh, since they may have changed while a question was open. */
  async #apply(): Promise<Sources> {
    const sources = await readSources();
    const configs = { ...sources.own };
    for (const server of sources.project) {
      try {
        const answers = await this.#agreements.answersFor(server);
        if (answers) configs[server.name] = server.configWith(process.env, answers);
      } catch (error) {
        sources.problems.push(`${server.file}, server "${server.name}": ${messageOf(error)}`);
      }
    }
    try {
      if (Object.keys(configs).length > 0) await this.#host.hideKeys();
      this.#servers.update(configs);
    } catch (error) {
      sources.problems.push(`No MCP server is started until the model's key is known: ${messageOf(error)}`);
    }
    // The failure of a server with new settings is news.
    for (const { name, state } of this.#servers.status()) if (state === 'connecting') this.#failed.delete(name);
    for (const problem of sources.problems.filter((problem) => !this.#told.has(problem))) {
      this.#host.log(problem);
      this.#warn(problem);
    }
    this.#told = new Set(sources.problems);
    return sources;
  }

  #tellFailures(): void {
    for (const { name, error, warning } of this.#servers.status()) {
      if (warning && !this.#lacking.has(name)) {
        this.#lacking.add(name);
        this.#warn(`The MCP server "${name}" lacks tools. ${warning}`);
      }
      if (error === undefined || this.#failed.has(name)) continue;
      this.#failed.add(name);
      this.#warn(`The MCP server "${name}" failed. ${error}`);
    }
  }

  #warn(text: string): void {
    void Promise.resolve(vscode.window.showWarningMessage(notificationText(text), SHOW_SERVERS))
      .then((choice) => (choice ? this.showStatus() : undefined))
      .catch((error) => this.#host.log(messageOf(error)));
  }
}
