import manifest from '../../../package.json' with { type: 'json' };
import type { WireFormat } from '../../models/endpoint.js';
import { ANTHROPIC_URL, type Endpoint, normalizeBaseUrl, OPENAI_URL } from '../../models/endpoint.js';
import type { Effort } from '../../models/model.js';
import { checkAnthropicOptions, checkOpenAIOptions } from './check-options.js';
import { Connection } from './connection.js';
import type { IAIProvider, IAssistantMessage, IChatOptions, TUniversalMessage } from './provider-types.js';

interface ProviderOptions {
  apiKey?: string;
  baseURL?: string;
  /** How many milliseconds the server may stay silent. */
  timeout?: number;
  /** The vendor's SDK object, in place of `apiKey` and `baseURL`. */
  client?: object;
  defaultModel?: string;
  /** The most tokens of one reply. */
  maxTokens?: number;
}

export interface IAnthropicProviderOptions extends ProviderOptions {
  /** Turns thinking on. */
  effort?: Effort;
}

export interface IOpenAIProviderOptions extends ProviderOptions {
  /** Default: `chat-completions` with a `baseURL`, and `responses` without. */
  apiSurface?: 'chat-completions' | 'responses';
  responseFormat?: 'text' | 'json_object';
  reasoning?: { effort?: Effort };
  includeStreamUsage?: true;
  strictTools?: false;
  store?: false;
}

const CONNECTION = Symbol('connection');

abstract class Provider implements IAIProvider {
  abstract readonly name: string;
  readonly version: string = manifest.version;
  readonly [CONNECTION]: Connection;

  constructor(connection: Connection) {
    this[CONNECTION] = connection;
  }

  /** Makes one model request, and runs no tool. */
  chat(messages: TUniversalMessage[], options: IChatOptions = {}): Promise<IAssistantMessage> {
    return this[CONNECTION].chat(messages, options);
  }
}

const OWN_CHAT = Provider.prototype.chat;

/** Anthropic's Messages API. */
export class AnthropicProvider extends Provider {
  readonly name: string = 'anthropic';

  constructor(options: IAnthropicProviderOptions) {
    checkAnthropicOptions(options);
    const { timeout: timeoutMs, client, maxTokens, effort, defaultModel } = options;
    const endpoint = endpointOf(options, 'anthropic', process.env.ANTHROPIC_BASE_URL || ANTHROPIC_URL);
    super(new Connection(endpoint, { timeoutMs, client, maxTokens, effort }, defaultModel));
  }
}

/** OpenAI, or any server that speaks one of its two APIs. */
export class OpenAIProvider extends Provider {
  readonly name: string = 'openai';

  constructor(options: IOpenAIProviderOptions) {
    checkOpenAIOptions(options);
    const { timeout: timeoutMs, client, maxTokens, reasoning, defaultModel } = options;
    const surface = options.apiSurface ?? (options.baseURL ? 'chat-completions' : 'responses');
    const format = surface === 'responses' ? 'openai-responses' : 'openai-chat';
    const endpoint = endpointOf(options, format, process.env.OPENAI_BASE_URL || OPENAI_URL);
    const responseFormat = options.responseFormat && { type: options.responseFormat };
    super(new Connection(endpoint, { timeoutMs, client, maxTokens, responseFormat, ...reasoning }, defaultModel));
  }
}

/** Undefined unless the provider is one of ours, or extends one. */
export function connectionOf(provider: IAIProvider): Connection | undefined {
  return (provider as Partial<Provider>)[CONNECTION];
}

export function hasOwnChat(provider: IAIProvider): boolean {
  return provider.chat === OWN_CHAT;
}

function endpointOf({ apiKey, baseURL, client }: ProviderOptions, format: WireFormat, usualUrl: string): Endpoint {
  if (!client) {
    if (!apiKey?.trim())
      throw new Error('Invalid apiKey: pass a key or a client. Any text suits a server with no key.');
    return { format, apiKey, baseUrl: normalizeBaseUrl(baseURL ?? usualUrl) };
  }
  if (apiKey || baseURL)
    throw new Error('Invalid client: it has its own key and address, so leave out apiKey and baseURL.');
  const own = client as { apiKey?: unknown; authToken?: unknown; baseURL?: string };
  const key = [own.apiKey, own.authToken].find((value) => typeof value === 'string');
  return { format, apiKey: key, baseUrl: normalizeBaseUrl(own.baseURL ?? usualUrl) };
}
