import type { Message } from '../../models/model.js';
import type { Entry } from '../../protocol/entries.js';
import type { JournalRecord } from '../../store/journal-format.js';
import { toProviderMessage } from './messages.js';
import type { TUniversalMessage } from './provider-types.js';

/** The main conversation, whole: a compaction shortens only what the model is sent. */
export function transcriptOf(records: readonly JournalRecord[]): TUniversalMessage[] {
  return records.flatMap((record) => {
    const message = record.parentCallId === undefined && messageOf(record);
    if (!message) return [];
    const state = record.type === 'assistant' && record.cutOff === 'interrupted' ? 'interrupted' : 'complete';
    return [{ ...toProviderMessage(message), id: String(record.id), timestamp: new Date(record.time), state }];
  });
}

function messageOf(entry: Entry): Message | undefined {
  if (entry.type === 'user') return { role: 'user', text: entry.text, images: entry.images };
  if (entry.type === 'assistant') return { role: 'assistant', text: entry.text, calls: entry.calls };
  if (entry.type !== 'tool_result' || entry.ofCheck) return undefined;
  const { callId, tool, text, images, status } = entry;
  return { role: 'tool', callId, tool, text, images, failed: status !== 'ok' };
}
