import type { IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import { textOf } from './reply.js';

// A stream that is read to its end leaves its connection for the next request, which saves that one a handshake.
// The end follows the last event at once, unless the server holds the stream open.
const END_WAIT_MS = 50;

/** Hands over the data of each server-sent event, until the stream ends or `onData` returns 'last'. */
export async function readServerEvents(
  message: IncomingMessage,
  onData: (data: string) => 'last' | undefined,
  onBytes: () => void,
): Promise<void> {
  let cutOff: NodeJS.Timeout | undefined;
  const parser = createParser({
    onEvent({ data }) {
      if (!cutOff && onData(data) === 'last') cutOff = setTimeout(() => message.destroy(), END_WAIT_MS);
    },
    // Older llama.cpp sends an error in a field of that name.
    onError({ field, value }) {
      if (!cutOff && field === 'error') onData(`{"error":${value}}`);
    },
  });
  try {
    for await (const text of textOf(message)) {
      onBytes();
      parser.feed(text);
    }
    // Some servers leave out the blank line after their last event.
    parser.feed('\n\n');
  } catch (error) {
    if (!cutOff) throw error;
  } finally {
    clearTimeout(cutOff);
  }
}
