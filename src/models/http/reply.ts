import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import { ModelError } from '../model-error.js';

const MAX_STREAM_MIB = 256;
/** For what must be held whole: one event, or a body that is no stream. */
export const MAX_HELD_MIB = 32;

/** A success, as an SDK hands it back. Its body stays a Node stream, which is much quicker than a web stream. */
export interface Reply extends Response {
  message: IncomingMessage;
}

/** An SDK reads the body of a failure itself. */
export async function toResponse(message: IncomingMessage): Promise<Response | Reply> {
  const status = message.statusCode ?? 0;
  const headers = Object.entries(message.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (status < 300) return Object.assign(new Response(null, { status, headers }), { message });
  // The status says most, even if the body breaks off.
  const body = await wholeText(message).catch(() => '');
  return new Response(body || null, { status, headers });
}

/** Hands over the body in pieces as they come. What `take` throws closes the connection. */
export function readText(
  message: IncomingMessage,
  take: (text: string) => void,
  maxMib = MAX_STREAM_MIB,
): Promise<void> {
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
