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

/** The blocks of a past reply, in the order in which they came. Text and calls that have no slot come last. */
export function blocksOf({ text, calls, replay }: AssistantMessage, write: BlockWriters): object[] {
  const slots = (replay?.data ?? []) as Slot[];
  const lastText = slots.findLast((slot) => slot.type === 'text');
  const blocks: object[] = [];
  const unplaced = calls.values();
  let offset = 0;
  function addText(piece: string, phase?: string): void {
    if (piece.trim() !== '') blocks.push(write.text(piece.toWellFormed(), phase));
  }

  for (const slot of slots) {
    if (slot.type === 'opaque') blocks.push(slot.block);
    else if (slot.type === 'text') {
      addText(text.slice(offset, slot === lastText ? undefined : offset + slot.length), slot.phase);
      offset += slot.length;
    } else {
      const call = unplaced.next().value;
      if (call) blocks.push(write.call(call));
    }
  }
  if (!lastText) addText(text);
  for (const call of unplaced) blocks.push(write.call(call));
  return blocks;
}
