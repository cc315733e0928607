// Made-up events for the panel: Markdown of every kind, and tool calls.
import type { SessionEvent } from '../../src/protocol/events.js';

const CHARS_PER_DELTA = 4;
const usage = { inputTokens: 40_000, cachedTokens: 38_000, outputTokens: 200 };

const SECTION = `## Rounding

The totals in \`src/cart.ts:12\` are summed as **floats**, so a cent can go missing. Each price is now rounded once.

- \`total\` sums whole cents.
- \`format\` divides by 100 only to print.

\`\`\`ts
export function total(items: Item[]): number {
  return items.reduce((sum, { price, count }) => sum + Math.round(price * 100) * count, 0);
}
\`\`\`

| Case | Before | After |
| --- | --- | --- |
| Three at 0.10 | 0.30000000000000004 | 0.30 |

`;

/** Half are prompts and half are replies, each reply with a finished call. No turn has changes to undo. */
export function chatOf(messages: number): SessionEvent[] {
  return Array.from({ length: messages / 2 }, (_, turn): SessionEvent[] => {
    const call = { id: `call_${turn}`, name: 'read_file', arguments: '{"file_path":"src/cart.ts"}' };
    const detail = { kind: 'summary', summary: '120 lines' } as const;
    return [
      { type: 'user', id: turn, text: `Task ${turn}: make the totals of the cart round to whole cents.` },
      { type: 'assistant', model: 'scripted', thinking: '', text: SECTION, calls: [call], usage },
      { type: 'tool_result', callId: call.id, tool: call.name, status: 'ok', subject: 'src/cart.ts', text: '', detail },
      { type: 'turn_end', outcome: 'done', rounds: 1, usage, durationMs: 9000, modelMs: 8000 },
    ];
  }).flat();
}

/** One long reply, whose last delta is a paragraph of its own. */
export function replyDeltas(count: number, lastWords: string): SessionEvent[] {
  const text = SECTION.repeat(Math.floor((count * CHARS_PER_DELTA) / SECTION.length));
  const edge = (index: number): number => Math.round((index * text.length) / (count - 1));
  const pieces = Array.from({ length: count - 1 }, (_, index) => text.slice(edge(index), edge(index + 1)));
  return [...pieces, lastWords].map((piece) => ({ type: 'text_delta', text: piece }));
}
