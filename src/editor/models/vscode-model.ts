import * as vscode from 'vscode';
import { isObject, parseJson } from '../../models/json.js';
import type { Message, Model, ModelRequest, ReplyPart } from '../../models/model.js';
import { ModelError } from '../../models/model-error.js';
import { messageOf } from '../../protocol/failure.js';
import { withToken } from '../cancellation.js';

const JUSTIFICATION =
  'Deckhand sends your messages, and the files and output that a task needs, to the model you chose.';
const TOO_LONG = /exceeds? (the )?token limit|context.(length|window)|too (long|many tokens)/i;
const BUSY = /rate.?limit|overloaded/i;
// Copilot ends these replies with a plain error, which only its words tell from a failure.
const OUT_OF_TOKENS = 'Response too long.';
const EMPTY_REPLY = 'Response contained no choices.';
const BROKEN_REPLY = /Invalid JSON for tool call|Stream terminated/;

/** A model that VS Code provides. The API reports no usage, so the engine estimates it. */
export class VsCodeModel implements Model {
  readonly secrets = [];

  constructor(
    readonly id: string,
    private readonly chat: vscode.LanguageModelChat,
  ) {}

  async contextWindow(): Promise<number | undefined> {
    return this.chat.maxInputTokens || undefined;
  }

  async stream(request: ModelRequest, emit: (part: ReplyPart) => void, signal: AbortSignal): Promise<void> {
    if (request.messages.some((message) => message.role !== 'assistant' && message.images?.length)) {
      // TolerantModel answers this with placeholders and a notice.
      const complaint = 'Images are not supported with the models that VS Code provides.';
      throw new ModelError('refused', complaint, { complaint });
    }
    const tools = request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: parameters,
    }));
    const options = { justification: JUSTIFICATION, ...(tools.length > 0 && { tools }) };
    let calls = 0;
    let begun = false;
    signal.throwIfAborted();
    try {
      await withToken(signal, async (token) => {
        const response = await this.chat.sendRequest(messagesOf(request), options, token);
        for await (const part of response.stream) {
          begun = true;
          if (part instanceof vscode.LanguageModelTextPart) emit({ type: 'text', text: part.value });
          else if (part instanceof vscode.LanguageModelToolCallPart) {
            const { callId: id, name, input } = part;
            emit({ type: 'call', index: calls++, id, name, arguments: JSON.stringify(input) });
          } else emit({ type: 'alive' });
        }
      });
      emit({ type: 'end' });
    } catch (error) {
      const said = messageOf(error);
      if (said !== OUT_OF_TOKENS && said !== EMPTY_REPLY) throw this.#explain(error, begun);
      emit({ type: 'end', outOfTokens: said === OUT_OF_TOKENS });
    }
  }

  #explain(error: unknown, begun: boolean): ModelError {
    const { code, name, cause } = Object(error);
    const said = [error, cause].filter(Boolean).map(messageOf).join(' ');
    if (code === 'NoPermissions') {
      const advice = 'Retry and choose Allow, or give access in the Accounts menu.';
      return new ModelError('bad_key', `Deckhand is not allowed to use ${this.id}. ${advice} ${said}`);
    }
    if (code === 'NotFound')
      return new ModelError('not_found', `VS Code no longer provides ${this.id}. Choose another.`);
    if (code === 'Blocked' || name === 'ChatQuotaExceeded') {
      return new ModelError('no_quota', `${this.id} is blocked or over its quota. Wait, or choose another. ${said}`);
    }
    if (BUSY.test(`${name} ${said}`)) return new ModelError('overloaded', `${this.id} is busy: ${said}`);
    if (BROKEN_REPLY.test(said)) return new ModelError('broken_reply', `The reply of ${this.id} broke off: ${said}`);
    if (TOO_LONG.test(said))
      return new ModelError('context_full', `The chat does not fit ${this.id}. Start a new chat. ${said}`);
    return new ModelError('refused', `${this.id} failed: ${said}`, { complaint: begun ? undefined : said });
  }
}

/** There is no system role, so the system prompt is the user's first message. */
function messagesOf({ system, messages }: ModelRequest): vscode.LanguageModelChatMessage[] {
  const all = system ? [vscode.LanguageModelChatMessage.User(system)] : [];
  for (const message of messages) {
    const next = toChatMessage(message);
    const last = all.at(-1);
    // The results of one round belong in one message.
    if (message.role === 'tool' && last?.content[0] instanceof vscode.LanguageModelToolResultPart)
      last.content = [...last.content, ...next.content];
    else if (next.content.length > 0) all.push(next);
  }
  return all;
}

function toChatMessage(message: Message): vscode.LanguageModelChatMessage {
  const text = new vscode.LanguageModelTextPart(message.text);
  if (message.role === 'user') return vscode.LanguageModelChatMessage.User([text]);
  if (message.role === 'tool')
    return vscode.LanguageModelChatMessage.User([new vscode.LanguageModelToolResultPart(message.callId, [text])]);
  const calls = message.calls.map((call) => {
    const input = parseJson(call.arguments);
    return new vscode.LanguageModelToolCallPart(call.id, call.name, isObject(input) ? input : {});
  });
  return vscode.LanguageModelChatMessage.Assistant(message.text.trim() ? [text, ...calls] : calls);
}
