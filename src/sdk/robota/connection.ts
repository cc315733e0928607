import { randomUUID } from 'node:crypto';
import { connectModel, type ModelOptions } from '../../models/connect.js';
import type { Endpoint } from '../../models/endpoint.js';
import type { Effort, Model } from '../../models/model.js';
import { requestReply } from '../../models/request-reply.js';
import { Secrets } from '../../permissions/secrets/secrets.js';
import { checkChatOptions } from './check-options.js';
import { fromProviderMessages, tokenUsage, toProviderMessage } from './messages.js';
import type { IAssistantMessage, IChatOptions, TUniversalMessage } from './provider-types.js';
import { TextStream } from './text-stream.js';

/** What stands behind one of our providers. Its fields are private, so logging a provider shows no key. */
export class Connection {
  readonly #endpoint: Endpoint;
  readonly #defaults: ModelOptions;
  /** A model remembers what its server refuses, so it is kept. */
  readonly #models = new Map<string, Promise<Model>>();

  constructor(
    endpoint: Endpoint,
    defaults: ModelOptions,
    readonly defaultModel: string | undefined,
  ) {
    this.#endpoint = endpoint;
    this.#defaults = defaults;
  }

  get endpoint(): Endpoint {
    return this.#endpoint;
  }

  model(id: string, options: ModelOptions): Promise<Model> {
    const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
    const key = JSON.stringify([id, given]);
    const model = this.#models.get(key) ?? connectModel(this.#endpoint, id, { ...this.#defaults, ...given });
    this.#models.set(key, model);
    return model;
  }

  async chat(messages: TUniversalMessage[], options: IChatOptions): Promise<IAssistantMessage> {
    const { model: id = this.defaultModel ?? '', tools = [], signal = new AbortController().signal } = options;
    const { effort, maxTokens, temperature, responseFormat, toolChoice, onTextDelta } = options;
    checkChatOptions({ ...options, model: id });
    const request = { ...fromProviderMessages(messages), tools: toolChoice === 'none' ? [] : tools };
    const model = await this.model(id, { effort: effort as Effort, maxTokens, temperature, responseFormat });
    const stream = new TextStream();
    const reply = await requestReply(model, request, {
      signal,
      claimCallId: () => true,
      emit(event) {
        if (event.type === 'retry') stream.retry();
        if (event.type === 'withdrawal') stream.startRound();
        const delta = event.type === 'text_delta' && stream.add(event.text);
        if (delta) onTextDelta?.(delta);
      },
    }).catch((error) => {
      throw withoutKey(error, model);
    });
    signal.throwIfAborted();
    const message = toProviderMessage({ ...reply, role: 'assistant' }) as IAssistantMessage;
    return {
      ...message,
      id: randomUUID(),
      timestamp: new Date(),
      state: reply.cutOff ? 'interrupted' : 'complete',
      ...(!reply.usage.estimated && { usage: tokenUsage(reply.usage) }),
    };
  }
}

/** A server's error may quote the key. */
function withoutKey(error: unknown, model: Model): unknown {
  if (!(error instanceof Error)) return error;
  const secrets = new Secrets();
  secrets.add(model.secrets);
  return Object.assign(error, secrets.maskAll({ ...error, message: error.message, stack: error.stack }));
}
