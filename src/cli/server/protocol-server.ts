import { checkJsonLimits } from '../../models/exact-json.js';
import { callbackApprover } from '../../sdk/callback-approver.js';
import { checkOptions } from '../../sdk/check-options.js';
import type { Control, ControlReply } from '../../sdk/control.js';
import { ControlChannel } from '../../sdk/control-channel.js';
import { jsonLine, parseJsonLine } from '../../sdk/json-line.js';
import { LocalRunner } from '../../sdk/local/local-runner.js';
import type { HostModel } from '../../sdk/local/model-choice.js';
import type { SDKMessage } from '../../sdk/messages.js';
import { type QueryOptions, timeoutOf } from '../../sdk/options.js';
import { PromptFeed } from '../../sdk/prompt-feed.js';
import { promptText } from '../../sdk/prompt-text.js';
import { askClient, clientServer } from './client-features.js';

const CAPABILITIES = {
  can_handle_can_use_tool: true,
  can_handle_hook_callback: false,
  can_handle_mcp_message: true,
  can_set_permission_mode: true,
  can_set_model: true,
  can_set_effort: false,
  can_get_context_usage: false,
  can_get_available_models: false,
  can_get_usage_info: false,
};

/** One session, driven by lines of JSON. It starts with the first line, as `initialize` brings more options. */
export class ProtocolServer {
  readonly #channel = new ControlChannel(write, (request) => this.#control(request));
  readonly #feed = new PromptFeed(
    (prompt) => this.#started().send(prompt),
    () => this.onFinished(),
  );
  #runner: LocalRunner | undefined;

  constructor(
    private readonly options: QueryOptions,
    private readonly model: HostModel,
    /** `error` is why the session could not start. */
    private readonly onFinished: (error?: unknown) => void,
  ) {}

  /** Throws if the line is not part of the protocol. */
  receive(text: string): void {
    if (text.trim() === '') return;
    checkJsonLimits(text);
    const line = parseJsonLine(text);
    if (!line) throw new Error('expected a JSON object with a "type".');
    if (this.#channel.receive(line)) return;
    if (line.type !== 'user') throw new Error(`there is no message of type "${line.type}".`);
    this.#feed.send(promptText(line));
  }

  /** Prompts that have come still get their turn, but nobody can be asked in it. */
  endInput(): void {
    this.#channel.end(new Error('The client has closed its input, so it cannot be asked.'));
    this.#feed.end();
  }

  async close(): Promise<void> {
    await this.#runner?.close();
  }

  async #control(request: Control): Promise<ControlReply> {
    if (request.subtype !== 'initialize') return this.#started().control(request);
    if (this.#runner) throw new Error('initialize must be the first message, and come only once.');
    const { sessionId } = this.#started(request);
    const effort_status = request.effort ? { effort: request.effort, applied: true, override: null } : undefined;
    return { subtype: 'initialize', session_id: sessionId, capabilities: CAPABILITIES, effort_status };
  }

  #started(initialize?: Control): LocalRunner {
    try {
      this.#runner ??= this.#start(initialize);
      return this.#runner;
    } catch (error) {
      this.onFinished(error);
      throw error;
    }
  }

  /** A client that sent no `initialize` cannot be asked. */
  #start(initialize: Control | undefined): LocalRunner {
    const options = initialize ? this.#optionsWith(initialize) : this.options;
    const canAsk = initialize && initialize.canUseTool !== false;
    const approver = canAsk ? callbackApprover(askClient(this.#channel), timeoutOf(options, 'canUseTool')) : undefined;
    return new LocalRunner(options, { message: (message) => this.#send(message) }, { model: this.model, approver });
  }

  #optionsWith({ hooks, timeout, sdkMcpServers, mcpServers, agents, effort, sessionId }: Control): QueryOptions {
    if (Object.keys(hooks ?? {}).length > 0) throw new Error('Deckhand has no hooks.');
    const hosted = Object.keys(sdkMcpServers ?? {}).map((name) => [name, clientServer(name, this.#channel)]);
    return checkOptions({
      ...this.options,
      timeout: { ...this.options.timeout, ...(timeout as object) },
      mcpServers: { ...this.options.mcpServers, ...(mcpServers as object), ...Object.fromEntries(hosted) },
      sessionId: sessionId ?? this.options.sessionId,
      agents: agents ?? undefined,
      effort: effort ?? this.options.effort,
    });
  }

  #send(message: SDKMessage): void {
    write(message);
    if (message.type !== 'result') return;
    if (message.subtype === 'error_max_turns') {
      this.#runner?.rest();
      this.onFinished();
    } else this.#feed.answered();
  }
}

function write(line: object): void {
  process.stdout.write(jsonLine(line));
}
