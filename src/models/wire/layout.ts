// Formats that sign their thinking want it back in its place between the text and the calls.
import type { ToolCall } from '../../protocol/entries.js';
import type { AssistantMessage } from '../model.js';

/** One block of a reply. Text and calls are stored with the reply itself, so a slot only marks their place. */
export type Slot =
  { type: 'opaque'; block: object } | { type: 'text'; length: number; phase?: string } | { type: 'call' };

export interface BlockWriters {
  text(text: string, phase?: string): object;
  call(call: ToolCall): object;
}

/** Adds the blocks of a past reply, in the order in which they came. Text and calls that have no slot come last. */
export function addReply(blocks: object[], { text, calls, replay }: AssistantMessage, write: BlockWriters): void {
  const slots = (replay?.data ?? []) as Slot[];
  const lastText = slots.findLast((slot) => slot.type === 'text');
  let offset = 0;
  let placedCalls = 0;
  for (const slot of slots) {
    if (slot.type === 'opaque') blocks.push(slot.block);
    else if (slot.type === 'text') {
      const piece = text.slice(offset, slot === lastText ? undefined : offset + slot.length);
      offset += slot.length;
      if (piece.trim() !== '') blocks.push(write.text(piece.toWellFormed(), slot.phase));
    } else {
      const call = calls[placedCalls++];
      if (call) blocks.push(write.call(call));
    }
  }
  if (!lastText && text.trim() !== '') blocks.push(write.text(text));
  for (const call of calls.slice(placedCalls)) blocks.push(write.call(call));
}
