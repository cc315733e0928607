import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { ModelError } from '../model-error.js';

const MAX_REPLY_MIB = 256;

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
  const body = await text(textOf(message)).catch(() => '');
  return new Response(body || null, { status, headers });
}

/** The body, in pieces as they come. Leaving early closes the connection. */
export async function* textOf(message: IncomingMessage): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of message) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_MIB * 2 ** 20)
      throw new ModelError('refused', `The reply is larger than ${MAX_REPLY_MIB} MiB.`);
    yield decoder.decode(chunk, { stream: true });
  }
}
