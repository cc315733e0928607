import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import { createParser } from 'eventsource-parser';
import { ModelError } from '../model-error.js';

// A stream that is read to its end leaves its connection for the next request, which saves that one a handshake.
// The end follows the last event at once, unless the server holds the stream open.
const END_WAIT_MS = 50;
const MAX_STREAM_MIB = 256;
/** For what must be held whole: one event, or a body that is no stream. */
const MAX_HELD_MIB = 32;

/** Hands over the body in pieces as they come. What `take` throws closes the connection. */
function readText(message: IncomingMessage, take: (text: string) => void, maxMib = MAX_STREAM_MIB): Promise<void> {
  const decoder = new TextDecoder();
  let bytes = 0;
  message.on('data', (chunk: Buffer) => {
    try {
      bytes += chunk.length;
      if (bytes > maxMib * 2 ** 20) throw new ModelError('refused', `The reply is larger than ${maxMib} MiB.`);
      take(decoder.decode(chunk, { stream: true }));
    } catch (error) {
      message.destroy(error as Error);
    }
  });
  return finished(message);
}

export async function wholeText(message: IncomingMessage): Promise<string> {
  const pieces: string[] = [];
  await readText(message, (text) => pieces.push(text), MAX_HELD_MIB);
  return pieces.join('');
}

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
