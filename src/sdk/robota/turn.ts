import { parseArguments } from '../../engine/calls/parse.js';
import { exactJson } from '../../models/exact-json.js';
import type { ToolCall, ToolResultEntry, ToolStatus } from '../../protocol/entries.js';
import type { SessionEvent } from '../../protocol/events.js';
import type { Failure } from '../../protocol/failure.js';
import type { Listeners } from './listeners.js';
import { TRIMMED_REPLY } from './provider-model.js';
import { type IExecutionResult, type IToolState, TurnError } from './session-types.js';
import { TextStream } from './text-stream.js';
import { robotaToolArgs, robotaToolName } from './tool-names.js';

const RESULTS: Record<ToolStatus, IToolState['result']> = {
  ok: 'success',
  error: 'error',
  cancelled: 'error',
  denied: 'denied',
};

/** Turns the engine's events of one prompt into Robota's. A subagent's tools are shown, and its text is not. */
export class Turn {
  readonly stream = new TextStream();
  response = '';
  readonly #calls = new Map<string, ToolCall>();
  readonly #running = new Map<string, IToolState>();

  constructor(private readonly listeners: Listeners) {}

  get activeTools(): IToolState[] {
    return [...this.#running.values()];
  }

  get toolSummaries(): IExecutionResult['toolSummaries'] {
    return [...this.#calls.values()].map(({ name, arguments: text }) => ({
      name: robotaToolName(name),
      args: exactJson(robotaToolArgs(name, parseArguments(text)?.values ?? {})),
    }));
  }

  error({ kind, message }: Failure): TurnError {
    const { text } = this.stream;
    if (kind !== 'round_limit') return new TurnError(message, kind, text);
    return new TurnError(`${message} The limit is maxTurns.${text && ` The text so far:\n${text}`}`, kind, text);
  }

  add(event: SessionEvent): void {
    if (event.type === 'assistant') for (const call of event.calls) this.#calls.set(call.id, call);
    else if (event.type === 'tool_start') this.#start(event.callId, event.subject);
    else if (event.type === 'tool_result') this.#end(event);
    if (event.parentCallId !== undefined) return;

    if (event.type === 'round_start' || event.type === 'withdrawal') this.stream.startRound();
    else if (event.type === 'retry') this.stream.retry(event.reason === TRIMMED_REPLY);
    else if (event.type === 'assistant') this.response = event.text;
    else if (event.type === 'compaction') this.listeners.emit('compact', { summary: event.summary });
    else if (event.type === 'text_delta') {
      const delta = this.stream.add(event.text);
      if (delta) this.listeners.emit('text_delta', delta);
    }
  }

  #start(callId: string, firstArg: string): IToolState | undefined {
    const call = this.#calls.get(callId);
    // The engine also closes the calls that a crash left open, which are no part of this turn.
    if (!call) return undefined;
    const state = { toolName: robotaToolName(call.name), firstArg, isRunning: true };
    this.#running.set(callId, state);
    this.listeners.emit('tool_start', state);
    return state;
  }

  /** A call that never ran gets its `tool_start` here, so that the two events always pair up. */
  #end({ callId, subject = '', status }: ToolResultEntry): void {
    const state = this.#running.get(callId) ?? this.#start(callId, subject);
    this.#running.delete(callId);
    if (state) this.listeners.emit('tool_end', { ...state, isRunning: false, result: RESULTS[status] });
  }
}
