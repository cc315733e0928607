import * as z from 'zod';
import { streamError } from '../../models/http/errors.js';
import type { Model, ModelRequest, ReplyPart } from '../../models/model.js';
import { ModelError } from '../../models/model-error.js';
import { messageOf } from '../../protocol/failure.js';
import { fromAssistantMessage, toProviderMessage } from './messages.js';
import type { IAIProvider, IAssistantMessage, IResponseFormat, TUniversalMessage } from './provider-types.js';

const replySchema = z.lazy(() => {
  const call = z.object({ id: z.string().optional(), function: z.object({ name: z.string(), arguments: z.string() }) });
  return z.object({ content: z.string().nullish(), toolCalls: z.array(call).nullish() });
});

/** The reason of the retry that replaces streamed text by a part of it, which a reader therefore has already. */
export const TRIMMED_REPLY = 'The provider returned a part of what it streamed.';
const OTHER_REPLY = 'The provider returned other text than it streamed.';

/** Any provider as the engine's model. The engine sees to one that ignores its signal or never answers. */
export class ProviderModel implements Model {
  /** When each place in the history was first sent, so that a request extends the one before in every field. */
  readonly #times: number[] = [];
  readonly #replies = new WeakMap<ModelRequest, IAssistantMessage>();

  constructor(
    private readonly provider: IAIProvider,
    readonly id: string,
    readonly secrets: readonly string[],
    private readonly responseFormat: IResponseFormat | undefined,
  ) {}

  async stream(request: ModelRequest, emit: (part: ReplyPart) => void, signal: AbortSignal): Promise<void> {
    let streamed = '';
    let open = true;
    const onTextDelta = (text: string): void => {
      if (!open || typeof text !== 'string') return;
      streamed += text;
      emit({ type: 'text', text });
    };
    const reply =
      this.#replies.get(request) ??
      (await this.#chat(request, onTextDelta, signal).finally(() => {
        open = false;
      }));

    const { text, calls, thinking, replay } = fromAssistantMessage(reply);
    if (text !== '' && !text.startsWith(streamed)) {
      // What it returns is the reply. A retry withdraws the streamed text, and is answered from here.
      this.#replies.set(request, reply);
      throw new ModelError('broken_reply', streamed.includes(text) ? TRIMMED_REPLY : OTHER_REPLY, { retryAfterMs: 0 });
    }
    if (thinking) emit({ type: 'thinking', text: thinking });
    if (text.length > streamed.length) emit({ type: 'text', text: text.slice(streamed.length) });
    for (const [index, call] of calls.entries()) emit({ type: 'call', index, ...call });
    if (replay) emit({ type: 'replay', replay });
    const counts = { ...reply.metadata, ...reply.usage };
    const inputTokens = counts.inputTokens ?? counts.promptTokens;
    const outputTokens = counts.outputTokens ?? counts.completionTokens;
    if (typeof inputTokens === 'number' && typeof outputTokens === 'number') {
      emit({ type: 'usage', usage: { inputTokens, outputTokens, cachedTokens: 0 } });
    }
    emit({ type: 'end', outOfTokens: reply.state === 'interrupted' });
  }

  async #chat(
    request: ModelRequest,
    onTextDelta: (text: string) => void,
    signal: AbortSignal,
  ): Promise<IAssistantMessage> {
    const { provider, id: model, responseFormat } = this;
    const options = {
      model,
      onTextDelta,
      signal,
      ...(request.tools.length > 0 && { tools: structuredClone([...request.tools]) }),
      ...(responseFormat && { responseFormat }),
    };
    let reply: unknown;
    try {
      reply = await provider.chat(this.#messagesOf(request), options);
    } catch (error) {
      throw failureOf(error);
    }
    const { error } = replySchema.safeParse(reply);
    if (error) throw new Error(`The provider gave no assistant message.\n${z.prettifyError(error)}`);
    return reply as IAssistantMessage;
  }

  #messagesOf({ system, messages }: ModelRequest): TUniversalMessage[] {
    const all: TUniversalMessage[] = [{ role: 'system', content: system }, ...messages.map(toProviderMessage)];
    return all.map((message, index) => {
      this.#times[index] ??= Date.now();
      return { ...message, id: `message-${index}`, timestamp: new Date(this.#times[index]), state: 'complete' };
    });
  }
}

function failureOf(error: unknown): unknown {
  // It comes from one of our providers behind a wrapper, which has done its retries.
  if (error instanceof ModelError) return error.transient ? new Error(error.message) : error;
  // No provider tells its window, so its words on an overflow are all that can start a compaction.
  const read = streamError({ error: { message: messageOf(error) } });
  return read.kind === 'context_full' ? read : error;
}
