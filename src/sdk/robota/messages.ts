// Between the engine's messages and a provider's, in both directions.
import * as z from 'zod';
import type { Message, ModelRequest } from '../../models/model.js';
import type { Image, ToolCall, Usage } from '../../protocol/entries.js';
import type { IAssistantMessage, ITokenUsage, TMessagePart, TUniversalMessage } from './provider-types.js';

const reasoning = z.lazy(() =>
  z.object({ replay: z.object({ provider: z.string(), data: z.unknown() }), thinking: z.string().optional() }),
);

export function toProviderMessage(message: Message): TUniversalMessage {
  if (message.role === 'assistant') {
    const { text, calls, thinking, replay } = message;
    return {
      role: 'assistant',
      content: text === '' && calls.length > 0 ? null : text,
      ...(calls.length > 0 && {
        toolCalls: calls.map(({ id, ...called }) => ({ id, type: 'function' as const, function: called })),
      }),
      // Signed reasoning travels here, so that it survives a provider that wraps one of ours.
      ...((replay || thinking) && { metadata: { thinking, replay } }),
    };
  }
  const body = { content: message.text, ...(message.images && { parts: partsOf(message.text, message.images) }) };
  if (message.role === 'user') return { role: 'user', ...body };
  const failure = message.failed && { metadata: { success: false } };
  return { role: 'tool', ...body, toolCallId: message.callId, name: message.tool, ...failure };
}

export function fromProviderMessages(messages: readonly TUniversalMessage[]): Omit<ModelRequest, 'tools'> {
  const system = messages.flatMap(({ role, content }) => (role === 'system' ? [content] : [])).join('\n\n');
  return { system, messages: messages.flatMap(fromProviderMessage) };
}

export function fromAssistantMessage({
  content,
  toolCalls,
  metadata,
}: IAssistantMessage): Message & { role: 'assistant' } {
  const calls = (toolCalls ?? []).map(
    ({ id, function: { name, arguments: text } }): ToolCall => ({ id, name, arguments: text || '{}' }),
  );
  return { role: 'assistant', text: content ?? '', calls, ...reasoning.safeParse(metadata).data };
}

export function tokenUsage({ inputTokens, outputTokens }: Usage): Required<ITokenUsage> {
  const totalTokens = inputTokens + outputTokens;
  return { inputTokens, outputTokens, promptTokens: inputTokens, completionTokens: outputTokens, totalTokens };
}

function fromProviderMessage(message: TUniversalMessage): Message[] {
  if (message.role === 'system') return [];
  if (message.role === 'assistant') return [fromAssistantMessage(message)];
  const { content, parts = [] } = message;
  const images = parts.flatMap(imageOf);
  const text = parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n') || content;
  const body = { text, ...(images.length > 0 && { images }) };
  if (message.role === 'user') return [{ role: 'user', ...body }];
  const failed = message.metadata?.success === false;
  return [{ role: 'tool', ...body, callId: message.toolCallId, tool: message.name ?? '', failed }];
}

function partsOf(text: string, images: Image[]): TMessagePart[] {
  return [
    { type: 'text', text },
    ...images.map(({ mediaType, data }) => ({ type: 'image_inline' as const, mimeType: mediaType, data })),
  ];
}

function imageOf(part: TMessagePart): Image[] {
  if (part.type === 'image_uri') throw new Error('Invalid parts: image_uri is not supported. Use image_inline.');
  return part.type === 'image_inline' ? [{ mediaType: part.mimeType, data: part.data }] : [];
}
