import { exactJson } from '../models/exact-json.js';
import { untilAborted } from '../protocol/abort.js';
import { messageOf } from '../protocol/failure.js';
import { clipLine, headOf } from '../workspace/cut-text.js';
import { type CLIMcpServerConfig, isSdkMcpServerConfig, type McpServerConfig } from './config-types.js';
import type { Connection } from './connection.js';
import type { ListedTool } from './tool-list.js';

const TURN_WAIT_MS = 10_000;
const CONNECT_TIMEOUT_MS = 60_000;
const CALL_TIMEOUT_MS = 600_000;
const MAX_ERROR_CHARS = 1000;

export interface McpOptions {
  cwd: string;
  /** The whole environment of a server's process, before its own `env`. */
  env: NodeJS.ProcessEnv;
  /** For calls to a server that has no `timeout` of its own. */
  requestTimeoutMs?: number;
  onLog?(line: string): void;
  /** A server's state changed. */
  onChange?(): void;
}

export interface ServerStatus {
  name: string;
  state: 'connecting' | 'connected' | 'disconnected';
  error?: string;
  /** It is connected, but some of its tools are left out. */
  warning?: string;
}

/** One configured server, through all of its connections. */
export class Server {
  status: ServerStatus;
  settled: Promise<void> = Promise.resolve();
  readonly #options: McpOptions;
  readonly #external: CLIMcpServerConfig;
  #connection: Connection | undefined;
  #attempt = new AbortController();
  #ending: Promise<unknown> = Promise.resolve();
  #firstWait: Promise<void> | undefined;
  /** It worked and then went away, so it is worth another try. */
  #lost = false;
  #closed = false;

  constructor(
    readonly name: string,
    readonly config: McpServerConfig,
    options: McpOptions,
  ) {
    this.#options = options;
    this.#external = isSdkMcpServerConfig(config) ? {} : config;
    this.status = { name, state: 'connecting' };
    this.restart();
  }

  get tools(): ListedTool[] {
    const { includeTools, excludeTools } = this.#external;
    const listed = this.status.state === 'connected' ? (this.#connection?.tools ?? []) : [];
    return listed.filter(({ name }) => (includeTools?.includes(name) ?? true) && !excludeTools?.includes(name));
  }

  restart(): void {
    if (this.#closed) return;
    this.#end();
    this.#attempt = new AbortController();
    this.#firstWait = undefined;
    this.#lost = false;
    this.status = { name: this.name, state: 'connecting' };
    this.settled = this.#connect(this.#attempt.signal);
  }

  /** Waits a while for what is under way. A server that is slow to connect holds up one turn only. */
  async prepareTurn(): Promise<void> {
    if (this.#lost) this.restart();
    this.#firstWait ??= atMost(TURN_WAIT_MS, this.settled);
    await this.#firstWait;
    if (this.#connection) await atMost(TURN_WAIT_MS, this.#connection.refresh());
  }

  /** A call that was sent is never repeated: it may have had its effect. */
  async call(tool: string, input: Record<string, unknown>, signal: AbortSignal): Promise<unknown> {
    if (this.#lost) this.restart();
    await untilAborted(this.settled, signal);
    const timeout = this.#external.timeout ?? this.#options.requestTimeoutMs ?? CALL_TIMEOUT_MS;
    if (!this.#connection) throw this.#disconnected('');
    try {
      return await this.#connection.call(tool, input, timeout, signal);
    } catch (error) {
      if (this.status.state === 'disconnected') throw this.#disconnected('The call may have had its effect. ');
      throw new Error(describe(error));
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#end();
    this.status = { ...this.status, state: 'disconnected' };
    await Promise.all([this.settled, this.#ending]);
  }

  async #connect(signal: AbortSignal): Promise<void> {
    try {
      // The old process may hold a port or a lock that the new one needs.
      const [{ Connection }] = await Promise.all([import('./connection.js'), this.#ending]);
      signal.throwIfAborted();
      this.#connection = new Connection(this.config, {
        ...this.#options,
        log: (line) => this.#log(line),
        onLost: (error) => signal.aborted || this.#fail(error),
      });
      await untilAborted(this.#connection.open(this.#external.timeout ?? CONNECT_TIMEOUT_MS), signal);
      signal.throwIfAborted();
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
      return;
    }
    const warning = clipLine(this.#connection?.omissions.join(' ') ?? '', MAX_ERROR_CHARS);
    this.status = { name: this.name, state: 'connected', ...(warning && { warning }) };
    this.#options.onChange?.();
  }

  #fail(cause: unknown): void {
    const error = describe(cause);
    this.#lost = this.status.state === 'connected';
    this.status = { name: this.name, state: 'disconnected', error };
    this.#end();
    this.#log(error);
    this.#options.onChange?.();
  }

  #end(): void {
    this.#attempt.abort();
    this.#ending = Promise.allSettled([this.#ending, this.#connection?.close()]);
    this.#connection = undefined;
  }

  #disconnected(note: string): Error {
    return new Error(`The MCP server "${this.name}" is disconnected. ${note}${this.status.error ?? ''}`.trim());
  }

  #log(line: string): void {
    this.#options.onLog?.(`MCP server "${this.name}": ${headOf(line, MAX_ERROR_CHARS)}`);
  }
}

/** Adds what the messages leave out: the cause of "fetch failed", the status of an HTTP refusal, an error's data. */
function describe(error: unknown): string {
  const { cause, code, data } = Object(error) as { cause?: NodeJS.ErrnoException; code?: unknown; data?: unknown };
  const status = typeof code === 'number' && code >= 300 && code < 600 ? `HTTP ${code}. ` : '';
  const more = cause ? cause.message || cause.code : data != null && exactJson(data);
  return clipLine(status + messageOf(error) + (more ? `: ${more}` : ''), MAX_ERROR_CHARS);
}

function atMost(milliseconds: number, work: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    void work.finally(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
