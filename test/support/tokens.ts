import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

/** What a chat-completions request pays for before the conversation: the system prompt and the tools. */
export function fixedTokens({ messages: [system], tools }) {
  return countTokens(system.content + JSON.stringify(tools));
}
