import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ErrorCode,
  LoggingMessageNotificationSchema,
  McpError,
  ResultSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../package.json' with { type: 'json' };
import { exactJson, markLargeIntegers, parseExactJson } from '../models/exact-json.js';
import { untilAborted } from '../protocol/abort.js';
import { messageOf } from '../protocol/failure.js';
import { isSdkMcpServerConfig, type McpServerConfig } from './config-types.js';
import { httpFetch } from './http-fetch.js';
import { InProcessTransport } from './in-process-transport.js';
import { ProcessTransport } from './process-transport.js';
import { type ListedTool, listTools } from './tool-list.js';

const GOODBYE_MS = 500;
/** Node's `fetch` ends a stream that is silent for five minutes, and an SSE session with it. */
const HEARTBEAT_MS = 120_000;

interface ConnectionHost {
  cwd: string;
  env: NodeJS.ProcessEnv;
  log(line: string): void;
  onLost(error: unknown): void;
}

/** One MCP session. The official SDK loads with this file. */
export class Connection {
  tools: ListedTool[] = [];
  /** What its list of tools lacks, and why. */
  omissions: string[] = [];
  readonly #client = new Client({ name: manifest.name, version: manifest.version });
  readonly #transport: Transport;
  readonly #host: ConnectionHost;
  #timer: NodeJS.Timeout | undefined;
  #listing: Promise<void> = Promise.resolve();
  #listChanged = false;
  #checking = false;
  #state: 'opening' | 'open' | 'closed' = 'opening';

  constructor(config: McpServerConfig, host: ConnectionHost) {
    this.#host = host;
    this.#transport = transportFor(config, host);
    this.#client.onerror = (error) => this.#onError(error);
    this.#client.onclose = () => this.#state === 'open' && host.onLost('The server closed the connection.');
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      this.#listChanged = true;
    });
    this.#client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params: { level, data } }) =>
      host.log(`${level}: ${typeof data === 'string' ? data : exactJson(data)}`),
    );
  }

  async open(timeout: number): Promise<void> {
    this.#timer = setTimeout(() => this.#host.onLost(`It was not ready within ${timeout / 1000} s.`), timeout);
    await this.#client.connect(this.#transport, { timeout });
    await this.#list();
    clearTimeout(this.#timer);
    if (this.#state === 'closed') return;
    this.#state = 'open';
    if (this.#transport instanceof SSEClientTransport) {
      this.#timer = setInterval(() => this.#check(), HEARTBEAT_MS).unref();
    }
  }

  /** Fetches the tools again if the server said that they changed. If that fails, the old list stands. */
  refresh(): Promise<void> {
    if (this.#listChanged && this.#state === 'open') {
      this.#listChanged = false;
      this.#listing = this.#listing.then(() => this.#list()).catch((error) => this.#log(error));
    }
    return this.#listing;
  }

  async call(name: string, input: Record<string, unknown>, timeout: number, signal: AbortSignal): Promise<unknown> {
    signal.throwIfAborted();
    // The SDK never removes its listener, so a later Stop would cancel calls that are long over.
    const call = new AbortController();
    const stop = (): void => call.abort('Stopped by the user.');
    signal.addEventListener('abort', stop);
    try {
      return await this.#request('tools/call', { name, arguments: input }, { timeout, signal: call.signal });
    } catch (error) {
      if (signal.aborted || !(error instanceof McpError) || error.code !== ErrorCode.RequestTimeout) throw error;
      throw new Error(`The call timed out after ${timeout / 1000} s and was cancelled. It may have had its effect.`);
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    clearTimeout(this.#timer);
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      await untilAborted(this.#transport.terminateSession(), AbortSignal.timeout(GOODBYE_MS)).catch(() => {});
    }
    await this.#transport.close();
  }

  /** Large integers cross the SDK as marked strings, which a transport that carries text writes and reads as numbers. */
  async #request(method: string, given: Record<string, unknown>, options?: RequestOptions): Promise<unknown> {
    const carriesText = !(this.#transport instanceof InProcessTransport);
    const params = carriesText ? JSON.parse(markLargeIntegers(exactJson(given))) : given;
    const result = await this.#client.request({ method, params }, ResultSchema, options);
    return carriesText ? parseExactJson(exactJson(result)) : result;
  }

  async #list(): Promise<void> {
    this.#listChanged = false;
    if (!this.#client.getServerCapabilities()?.tools) return;
    const omissions: string[] = [];
    this.tools = await listTools(
      (cursor) => this.#request('tools/list', cursor ? { cursor } : {}),
      (line) => {
        omissions.push(line);
        this.#host.log(line);
      },
    );
    this.omissions = omissions;
  }

  #onError(error: Error): void {
    if (this.#state !== 'open') return;
    // A new event stream would be a new session, which was never initialised.
    if (error instanceof SseError) this.#host.onLost(error);
    else {
      this.#log(error);
      this.#check();
    }
  }

  /** An HTTP server that dies or forgets the session closes nothing: only a request shows it. */
  #check(): void {
    if (this.#checking) return;
    this.#checking = true;
    void this.#client
      .ping()
      .catch((error) => error instanceof McpError || this.#host.onLost(error))
      .finally(() => {
        this.#checking = false;
      });
  }

  #log(error: unknown): void {
    if (this.#state === 'open') this.#host.log(messageOf(error));
  }
}

function transportFor(config: McpServerConfig, host: ConnectionHost): Transport {
  if (isSdkMcpServerConfig(config)) return new InProcessTransport(config.instance);
  const { command, httpUrl, url, headers } = config;
  if (command) return new ProcessTransport({ ...config, command }, host);
  const options = { requestInit: { headers }, fetch: httpFetch(host.onLost) };
  if (httpUrl) return new StreamableHTTPClientTransport(new URL(httpUrl), options);
  return new SSEClientTransport(new URL(url ?? ''), options);
}
