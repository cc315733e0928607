import { untilAborted } from '../protocol/abort.js';

/** Runs `work` until it settles, `cancelled` fires or the time is up. The signal that it gets tells it of those two. */
export async function withDeadline<T>(
  work: (signal: AbortSignal) => Promise<T>,
  timeoutMs: number,
  what: string,
  cancelled?: AbortSignal,
): Promise<T> {
  // The timer of AbortSignal.timeout() would let the process exit while its caller still waits.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`${what} timed out after ${timeoutMs} ms.`)), timeoutMs);
  const signal = cancelled ? AbortSignal.any([cancelled, deadline.signal]) : deadline.signal;
  try {
    return await untilAborted(Promise.resolve(work(signal)), signal);
  } finally {
    clearTimeout(timer);
  }
}
