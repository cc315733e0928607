import type { IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import { ModelError } from '../model-error.js';
import { MAX_HELD_MIB, readText } from './reply.js';

// A stream that is read to its end leaves its connection for the next request, which saves that one a handshake.
// The end follows the last event at once, unless the server holds the stream open.
const END_WAIT_MS = 50;

/** Hands over the data of each server-sent event, until the stream ends or `onData` returns 'last'. */
export async function readServerEvents(
  message: IncomingMessage,
  onData: (data: string) => 'last' | undefined,
  onBytes: () => void,
): Promise<void> {
  let ended = false;
  let cutOff: NodeJS.Timeout | undefined;
  const parser = createParser({
    maxBufferSize: MAX_HELD_MIB * 2 ** 20,
    onEvent({ data }) {
      ended ||= onData(data) === 'last';
    },
    onError({ type, field, value }) {
      if (type === 'max-buffer-size-exceeded') {
        throw new ModelError('refused', `The server sent an event of more than ${MAX_HELD_MIB} MiB.`);
      }
      // Older llama.cpp sends an error in a field of that name.
      if (!ended && field === 'error') onData(`{"error":${value}}`);
    },
  });
  try {
    await readText(message, (text) => {
      onBytes();
      parser.feed(text);
      if (ended && !message.complete) cutOff ??= setTimeout(() => message.destroy(), END_WAIT_MS);
    });
    // Some servers leave out the blank line after their last event.
    parser.feed('\n\n');
  } catch (error) {
    if (!ended) throw error;
  } finally {
    clearTimeout(cutOff);
  }
}
