import type { SessionEvent } from '../protocol/events.js';
import { type Receipt, receiptText } from '../protocol/receipt.js';
import { oneLine } from '../protocol/visible-text.js';
import { headOf } from '../workspace/cut-text.js';
import { displayPath } from '../workspace/paths.js';
import { tell } from './stdio.js';

const SUBJECT_CHARS = 200;

/** Tells on stderr what the tools do: each call on a terminal, denials anywhere, and the receipt there or with a check. */
export function progressReporter(
  canAsk: boolean,
  folders: readonly string[],
  hasCheck: boolean,
): (event: SessionEvent) => void {
  const toolOf = new Map<string, string>();
  const asked = new Set<string>();
  let hinted = false;
  const show = (text: string, nested: boolean): void => {
    if (process.stderr.isTTY) process.stderr.write(`${nested ? '  ' : ''}${brief(text)}\n`);
  };
  return (event) => {
    const nested = event.parentCallId !== undefined;
    if (event.type === 'assistant') for (const { id, name } of event.calls) toolOf.set(id, name);
    if (event.type === 'check') toolOf.set(event.call.id, 'check');
    if (event.type === 'approval_wait') asked.add(event.callId);
    if (event.type === 'compacting') show('• Summarising the conversation', nested);
    if (event.type === 'tool_start') show(`• ${toolOf.get(event.callId)} ${event.subject}`, nested);
    if (
      event.type === 'turn_end' &&
      event.receipt &&
      (process.stderr.isTTY || hasCheck || 'checkPassed' in event.receipt)
    )
      showReceipt(event.receipt, folders);
    if (event.type !== 'tool_result') return;
    if (event.status === 'error') show(`  ${toolOf.get(event.callId) ?? event.tool} failed: ${event.text}`, nested);
    if (event.status !== 'denied') return;
    const wasAsked = asked.has(event.callId);
    if (!(wasAsked && canAsk))
      tell(
        `Denied ${brief([event.ofCheck ? 'check' : event.tool, event.subject ?? ''].join(' ').trim())}: ${brief(event.text)}`,
      );
    if (!wasAsked || canAsk || hinted) return;
    hinted = true;
    tell('There is no terminal to ask on. To allow such calls, use --allowed-tools or --approval-mode.');
  };
}

export function showReceipt(receipt: Receipt, folders: readonly string[]): void {
  const lines = receiptText(receipt, (path) => displayPath(folders, path));
  process.stderr.write(`Receipt: ${lines.join('\n  ')}\n`);
}

function brief(text: string): string {
  return oneLine(text.length > SUBJECT_CHARS ? `${headOf(text, SUBJECT_CHARS)}…` : text);
}
