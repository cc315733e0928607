// The requests of a model check, and the form of its findings.

import type { AssistantEntry, Usage } from '../../protocol/entries.js';
import { addUsage, NO_USAGE } from '../../protocol/usage.js';
import type { Message, Model, ToolSpec } from '../model.js';
import { ModelError } from '../model-error.js';
import { requestReply } from '../request-reply.js';

const SYSTEM = 'This is a test of the connection. Do as asked, and be brief.';
// Enough for a model that thinks first. A small one may never stop.
const MAX_REPLY_CHARS = 8000;
const DEADLINE_MINUTES = 5;

export interface Verdict {
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  /** What was seen, and how to fix it. */
  text: string;
}

export interface TrialReply extends AssistantEntry {
  /** How many pieces it came in. */
  pieces: number;
  notices: string[];
}

export class Trial {
  usage: Usage = NO_USAGE;

  constructor(
    readonly model: Model,
    readonly signal: AbortSignal,
  ) {}

  /** A reply that runs on is stopped, and marked as cut off. */
  async ask(messages: Message[], tools: ToolSpec[] = []): Promise<TrialReply> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), DEADLINE_MINUTES * 60_000);
    const seen = { pieces: 0, chars: 0, notices: [] as string[] };
    const reply = await requestReply(
      this.model,
      { system: SYSTEM, messages, tools },
      {
        signal: AbortSignal.any([this.signal, limit.signal]),
        claimCallId: () => true,
        notify: (text) => seen.notices.push(text),
        emit(event) {
          if (event.type === 'retry') Object.assign(seen, { pieces: 0, chars: 0 });
          else if ('text' in event) {
            seen.pieces++;
            seen.chars += event.text.length;
            if (seen.chars > MAX_REPLY_CHARS) limit.abort();
          }
        },
      },
    ).finally(() => clearTimeout(timer));
    this.signal.throwIfAborted();
    this.usage = addUsage(this.usage, reply.usage);
    if (reply.cutOff === 'interrupted' && seen.chars <= MAX_REPLY_CHARS) {
      const advice = 'Check the load on the server, or choose a smaller model.';
      throw new ModelError('overloaded', `No whole reply came in ${DEADLINE_MINUTES} minutes. ${advice}`);
    }
    return { ...reply, pieces: seen.pieces, notices: seen.notices };
  }
}

export function count(tokens: number): string {
  return tokens.toLocaleString('en');
}
