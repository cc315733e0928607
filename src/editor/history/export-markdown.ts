import type { Entry, ToolResultEntry } from '../../protocol/entries.js';
import { fenced } from '../../protocol/markdown.js';
import { receiptText } from '../../protocol/receipt.js';
import { displayPath } from '../../workspace/paths.js';

/** A chat as a document: the messages, and each tool call with its diff or output. A subagent shows as its report. */
export function chatAsMarkdown(title: string, entries: readonly Entry[], folders: readonly string[]): string {
  const parts = [`# ${title}`];
  for (const entry of entries.filter(({ parentCallId }) => parentCallId === undefined)) {
    if (entry.type === 'user') {
      const attached = [
        ...(entry.attachments ?? []).map(({ label }) => label),
        ...(entry.images ?? []).map(() => 'an image'),
      ];
      parts.push('## You', entry.text, attached.length > 0 ? `With ${attached.join(', ')}.` : '', '## Deckhand');
    }
    if (entry.type === 'assistant') parts.push(entry.text.trim());
    if (entry.type === 'tool_result') parts.push(...callParts(entry));
    if (entry.type === 'undo')
      parts.push(`*${entry.direction === 'undo' ? 'Undone' : 'Redone'}: ${entry.restored.length} file(s).*`);
    if (entry.type === 'turn_end' && entry.outcome !== 'done') {
      parts.push(entry.outcome === 'failed' ? `*Failed:* ${entry.failure.message}` : '*Stopped.*');
    }
    if (entry.type === 'turn_end' && entry.receipt)
      parts.push('**Receipt**', fenced(receiptText(entry.receipt, (path) => displayPath(folders, path)).join('\n')));
  }
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function callParts({ tool, subject = '', status, text, detail, ofCheck }: ToolResultEntry): string[] {
  const heading = `**${ofCheck ? 'check' : tool}**${status === 'ok' ? '' : ` (${status})`}`;
  switch (detail?.kind) {
    case 'diff':
      return [
        heading,
        ...detail.files.map(({ label, hunks }) =>
          fenced([`+++ ${label}`, ...hunks.flatMap(({ lines }) => ['@@', ...lines])].join('\n'), 'diff'),
        ),
      ];
    case 'command':
      return [heading, fenced(`$ ${subject}\n${detail.output}`)];
    case 'plan':
      return [heading, detail.plan];
    case 'todos':
      return [
        detail.todos.map(({ content, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${content}`).join('\n'),
      ];
    case 'summary':
      return [heading, fenced(`${subject}: ${detail.summary}`)];
    default:
      return [heading, fenced(`${subject}\n${text}`)];
  }
}
