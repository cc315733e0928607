import type { SessionEvent } from '../protocol/events.js';
import { jsonLine } from '../sdk/json-line.js';
import type { SDKMessage } from '../sdk/messages.js';
import type { Flags } from './flags.js';
import { inertText } from './stdio.js';

/** What a task writes on stdout. */
export interface Output {
  event?(event: SessionEvent): void;
  message?(message: SDKMessage): void;
}

export function outputFor(format: Flags['output-format']): Output {
  if (format === 'stream-json') return { message: (message) => process.stdout.write(jsonLine(message)) };
  if (format === 'json') return jsonArray();
  return process.stdout.isTTY ? liveText() : { message: writeAnswer };
}

function jsonArray(): Output {
  const messages: SDKMessage[] = [];
  return {
    message(message) {
      messages.push(message);
      if (message.type === 'result') process.stdout.write(jsonLine(messages));
    },
  };
}

function writeAnswer(message: SDKMessage): void {
  if (message.type === 'result' && !message.is_error) process.stdout.write(`${message.result}\n`);
}

/** A person sees every round as it is written. */
function liveText(): Output {
  let midLine = false;
  return {
    event(event) {
      if (event.parentCallId !== undefined) return;
      if (event.type === 'text_delta' && event.text) {
        process.stdout.write(inertText(event.text));
        midLine = !event.text.endsWith('\n');
      } else if (midLine && event.type !== 'thinking_delta') {
        process.stdout.write('\n');
        midLine = false;
      }
      // What has scrolled by cannot be erased.
      if (event.type === 'withdrawal') process.stdout.write("(That was the model's thinking, not its answer.)\n");
    },
  };
}
