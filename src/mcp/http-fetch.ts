// The SDK's HTTP transports read a reply of any size, and round its integers. So they are given this `fetch`.
import { checkJsonLimits, markLargeIntegers, unmarkLargeIntegers } from '../models/exact-json.js';
import { checkMessageSize, unreadable } from './message-limits.js';

type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export function httpFetch(onLost: (reason: string) => void): Fetch {
  return async (url, init) => {
    const body = typeof init?.body === 'string' ? unmarkLargeIntegers(init.body) : init?.body;
    const response = await fetch(url, { ...init, body });
    if (!response.body) return response;
    const isEventStream = /^text\/event-stream/i.test(response.headers.get('content-type') ?? '');
    const checked = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(wholeMessages(isEventStream, onLost))
      .pipeThrough(new TextEncoderStream());
    return Object.defineProperty(new Response(checked, response), 'url', { value: response.url });
  };
}

/** Holds back each event, or else the whole body, until it has come and been checked. */
function wholeMessages(isEventStream: boolean, onLost: (reason: string) => void): TransformStream<string, string> {
  let held = '';
  let lastCharacters = '';
  const pass = (message: string): string => {
    checkJsonLimits(message);
    return isEventStream
      ? message.replace(/(?<=^|[\r\n])data:[^\r\n]*/g, markLargeIntegers)
      : markLargeIntegers(message);
  };
  const orLose = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      onLost(unreadable(error));
      throw error;
    }
  };
  return new TransformStream({
    transform: (text, output) =>
      orLose(() => {
        const recent = lastCharacters + text;
        const blankLine = isEventStream && [...recent.matchAll(/\n\r?\n|\r\r/g)].at(-1);
        const end = blankLine ? blankLine.index + blankLine[0].length - lastCharacters.length : 0;
        lastCharacters = recent.slice(-2);
        if (end > 0) {
          output.enqueue(pass(held + text.slice(0, end)));
          held = '';
        }
        held += text.slice(end);
        checkMessageSize(held);
      }),
    flush: (output) => orLose(() => output.enqueue(pass(held))),
  });
}
