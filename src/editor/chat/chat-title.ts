import type { Chat } from '../../app/chat.js';
import { oneLine } from '../../protocol/visible-text.js';
import { readChatName, titleOf } from '../../store/chat-name.js';
import { headOf } from '../../workspace/cut-text.js';

/** The name that the user gave it, or else the start of its first prompt. Undefined if it has had none. */
export function titleOfChat({ journal }: Chat, maxChars = Infinity): string | undefined {
  const prompt = journal.records.find((record) => record.type === 'user');
  if (!prompt) return undefined;
  const title = readChatName(journal.path) ?? titleOf(prompt.text);
  return oneLine(title.length > maxChars ? `${headOf(title, maxChars - 1).trimEnd()}…` : title);
}
