import { messageOf } from '../protocol/failure.js';

const MAX_MESSAGE_MB = 32;

export function checkMessageSize(soFar: string): void {
  if (soFar.length > MAX_MESSAGE_MB * 2 ** 20) throw new RangeError(`it has more than ${MAX_MESSAGE_MB} MB`);
}

/** Why the connection ends. Nobody can tell which call such a message answers, so that call would wait in vain. */
export function unreadable(error: unknown): string {
  return `It sent a message that cannot be read: ${messageOf(error)}.`;
}
