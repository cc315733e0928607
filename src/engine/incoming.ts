import { untilAborted } from '../protocol/abort.js';
import type { NoteEntry, Prompt, UserEntry } from '../protocol/entries.js';
import type { Conversation } from './conversation.js';

/** `finished`: the model has given its answer, so whatever comes now earns it another round. */
export type Moment = 'before_request' | 'finished';

/** What a host has for the model in mid-turn: messages that the user queued, or news such as errors after an edit. */
export type Incoming = (moment: Moment, signal: AbortSignal) => Promise<(UserEntry | NoteEntry)[]>;

type MaskContext = Pick<Conversation, 'secrets' | 'workspace' | 'halt' | 'model'>;

/** Records what has come, and says whether anything has. */
export async function takeIncoming(moment: Moment, conversation: Conversation): Promise<boolean> {
  const { incoming, halt, secrets, record } = conversation;
  if (!incoming) return false;
  const entries = await untilAborted(incoming(moment, halt.interrupted), halt.interrupted);
  for (const entry of entries) {
    if (entry.type === 'user') record(await withoutSecrets(entry, conversation));
    else {
      await learnKeys(conversation);
      record(secrets.maskAll(entry));
    }
  }
  return entries.length > 0;
}

/** What the user typed is theirs to send. What the editor gathered for them, such as a diff, may hold a secret. */
export async function withoutSecrets<Given extends Prompt>(prompt: Given, context: MaskContext): Promise<Given> {
  if (!prompt.attachments?.length) return prompt;
  const { secrets, workspace } = context;
  await learnKeys(context);
  await secrets.refresh(workspace, []);
  for (const { text } of prompt.attachments) await secrets.learnFromOutput(text);
  return { ...prompt, attachments: secrets.maskAll(prompt.attachments) };
}

/** A message is kept even where there is no model. The next request then says why. */
async function learnKeys({ model, halt }: MaskContext): Promise<void> {
  await untilAborted(model(), halt.interrupted).catch(() => undefined);
}
