import type { IncomingMessage } from 'node:http';
import { type Endpoint, normalizeBaseUrl, normalizeKey } from '../endpoint.js';
import { parseExactJson } from '../exact-json.js';
import { quoted } from '../http/error-body.js';
import { networkError, statusError } from '../http/errors.js';
import { type Reply, wholeText } from '../http/reply.js';
import { readServerEvents } from '../http/server-events.js';
import { Transport } from '../http/transport.js';
import type { ReplyPart } from '../model.js';
import { ModelError } from '../model-error.js';
import type { ModelOptions, Sdk, SdkRequest, Wire } from './wire.js';

// The longest wait that a timer can hold. Silence is timed in one place, for every kind of model.
const NO_TIMEOUT = 2 ** 31 - 1;

interface Listener {
  /** The reply's headers have come. Not called when a caller's own client makes the request. */
  opened(headers: Headers): Promise<void>;
  read(event: never): 'last' | undefined;
  emit(part: ReplyPart): void;
}

/** One endpoint, reached through its vendor's SDK. */
export class Server {
  readonly baseUrl: string;
  readonly key: string | undefined;
  readonly #query: string;
  readonly #sdk: Sdk;

  constructor(
    endpoint: Endpoint,
    readonly wire: Wire,
    private readonly options: ModelOptions = {},
  ) {
    const url = new URL(normalizeBaseUrl(endpoint.baseUrl));
    const given = (url.origin + url.pathname).replace(/\/$/, '');
    this.baseUrl = wire.base?.(given) ?? given;
    this.key = normalizeKey(endpoint.apiKey);
    this.#query = url.search;
    this.#sdk = wire.sdk({
      baseURL: this.baseUrl,
      // Given none, the SDKs look for one elsewhere. The transport sends the real key.
      apiKey: 'none',
      fetch: new Transport(url.origin, wire.headers(this.key, url), options.env ?? process.env).fetch,
      maxRetries: 0,
      timeout: NO_TIMEOUT,
      logLevel: 'off',
    });
  }

  /** `path` is relative to the base address. */
  async get(path: string, signal: AbortSignal): Promise<unknown> {
    const url = new URL(path, `${this.baseUrl}/`);
    for (const [name, value] of new URLSearchParams(this.#query)) url.searchParams.set(name, value);
    try {
      const { message } = await this.#replyTo(this.#sdk.get(url.href, { signal }), signal);
      return await jsonOf(message);
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async post(body: object, listener: Listener, signal: AbortSignal): Promise<void> {
    const { client } = this.options;
    try {
      await (client ? this.#postBy(client, body, listener, signal) : this.#post(body, listener, signal));
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async #post(body: object, listener: Listener, signal: AbortSignal): Promise<void> {
    // The libraries' own iterators are several times slower on long replies.
    const request = this.#sdk.post(this.baseUrl + this.wire.path + this.#query, { body, signal });
    const { message, headers } = await this.#replyTo(request, signal);
    await listener.opened(headers).catch((error) => {
      message.destroy();
      throw error;
    });
    if (headers.get('content-type')?.includes('application/json')) {
      return void listener.read((await jsonOf(message)) as never);
    }
    const onData = (data: string): 'last' | undefined => {
      if (data.trim() !== '[DONE]') return listener.read(parse(data) as never);
      listener.emit({ type: 'end' });
      return 'last';
    };
    await readServerEvents(message, onData, () => listener.emit({ type: 'alive' }));
  }

  /** A caller's client may speak to a cloud that frames its streams differently, so it reads them itself. */
  async #postBy(client: object, body: object, listener: Listener, signal: AbortSignal): Promise<void> {
    const reply = await this.wire.resource(client).create(body as never, { signal, maxRetries: 0 });
    const events = Symbol.asyncIterator in Object(reply) ? (reply as AsyncIterable<unknown>) : [reply];
    for await (const event of events) {
      listener.emit({ type: 'alive' });
      listener.read(event as never);
    }
  }

  async #replyTo(request: SdkRequest, signal: AbortSignal): Promise<Reply> {
    const reply = (await request.asResponse()) as Reply;
    // Anthropic's SDK stops passing the signal on once its Response has been collected as garbage.
    const stop = (): unknown => reply.message.destroy();
    signal.addEventListener('abort', stop);
    reply.message.once('close', () => signal.removeEventListener('abort', stop));
    if (!reply.headers.get('content-type')?.includes('html')) return reply;
    reply.message.destroy();
    throw new ModelError('not_found', `${this.baseUrl} answered with a web page. Check the address.`);
  }

  /** Goes by an error's shape, as a caller's client throws the classes of its own copy of the library. */
  #explain(error: unknown): ModelError {
    if (error instanceof ModelError) return error;
    const { status, error: body, message, headers } = Object(error);
    return status ? statusError(this.baseUrl, status, body ?? message, headers) : networkError(this.baseUrl, error);
  }
}

async function jsonOf(message: IncomingMessage): Promise<unknown> {
  return parse(await wholeText(message));
}

function parse(data: string): unknown {
  try {
    return Object(parseExactJson(data || '{}'));
  } catch (error) {
    if (error instanceof RangeError) throw new ModelError('other', `The reply cannot be read: ${error.message}.`);
    throw new ModelError('broken_reply', `The server sent something that is not JSON: ${quoted(data)}`);
  }
}
