import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Replay, ToolCall, Usage } from '../../protocol/entries.js';
import type { LiveEvent } from '../../protocol/events.js';
import { markLargeIntegers } from '../exact-json.js';
import { parseJson } from '../json.js';
import type { CallFragment, ReplyPart, ToolSpec } from '../model.js';
import type { WrittenCall } from './call-markup.js';
import { excessOf, REPEATS, Repetition } from './runaway.js';
import { TextCalls } from './text-calls.js';
import { ThinkTags } from './think-tags.js';

interface OpenCall {
  call: ToolCall;
  index?: number;
  serverId?: string;
}

/** Joins the parts of one reply, whichever wire format they came by. */
export class ReplyAssembler {
  text = '';
  thinking = '';
  usage: Usage | undefined;
  replay: Replay | undefined;
  complete = false;
  outOfTokens = false;
  callsAsText = false;
  /** Why the reply must be given up, if it seems to have no end. */
  runaway: string | undefined;
  readonly #open: OpenCall[] = [];
  readonly #thinkTags: ThinkTags;
  readonly #repetitions = { text: new Repetition(), thinking: new Repetition() };
  #textCalls: TextCalls;
  #chars = 0;

  constructor(
    private readonly tools: readonly ToolSpec[],
    private readonly claimCallId: (id: string) => boolean,
    private readonly onDelta: (delta: LiveEvent) => void,
  ) {
    this.#textCalls = new TextCalls(tools, (text) => this.#addText(text));
    this.#thinkTags = new ThinkTags(
      {
        thinking: (text) => this.#addThinking(text),
        answer: (text) => this.#addAnswer(text),
        rethink: (text) => this.#rethink(text),
      },
      () => this.#textCalls.isInCall,
    );
  }

  get calls(): ToolCall[] {
    return this.#open.map(({ call }) => call);
  }

  get hasDoubtfulCall(): boolean {
    return this.#open.length === 0 && this.#textCalls.hasDoubtfulCall;
  }

  /** Nothing that may still come is of use, so the request should end. */
  get hasEnough(): boolean {
    return this.#textCalls.calls.length > 0;
  }

  add(part: ReplyPart): void {
    switch (part.type) {
      case 'text':
        this.#thinkTags.push(part.text);
        break;
      case 'thinking':
        this.#addThinking(part.text);
        break;
      case 'call':
        this.#addFragment(part);
        break;
      case 'usage':
        this.usage = part.usage;
        break;
      case 'replay':
        this.replay = part.replay;
        break;
      case 'end':
        this.complete = true;
        this.outOfTokens ||= part.outOfTokens === true;
    }
    this.#chars += part.type === 'call' ? (part.arguments?.length ?? 0) : 'text' in part ? part.text.length : 0;
    this.runaway ??= excessOf(this.#chars, this.#open.length);
  }

  /** Decides on the text that was held back. Only a complete reply gets here. */
  finish(): void {
    if (this.runaway) return;
    this.#thinkTags.finish();
    const parsedByServer = this.calls;
    this.#textCalls.finish();
    this.runaway ??= excessOf(this.#chars, this.#textCalls.calls.length);
    if (this.runaway) return;
    this.callsAsText = parsedByServer.length === 0 && this.#textCalls.calls.length > 0;
    for (const written of this.#textCalls.calls) {
      if (!parsedByServer.some((call) => isSameCall(call, written))) this.#extend(this.#startCall({}), written);
    }
  }

  #addAnswer(text: string): void {
    this.#textCalls.push(text);
    if (this.hasEnough) return;
    if (this.#repetitions.text.isLooping(text, () => this.#textCalls.isInData)) this.runaway = REPEATS;
  }

  #rethink(text: string): void {
    const thinking = this.thinking + text;
    this.text = '';
    this.thinking = '';
    this.#textCalls = new TextCalls(this.tools, (text) => this.#addText(text));
    this.onDelta({ type: 'withdrawal' });
    this.#addThinking(thinking);
    for (const { id, name, arguments: text } of this.calls)
      this.onDelta({ type: 'call_delta', callId: id, tool: name, text });
  }

  #addText(text: string): void {
    if (!text) return;
    this.text += text;
    this.onDelta({ type: 'text_delta', text });
  }

  #addThinking(text: string): void {
    if (!text) return;
    this.thinking += text;
    if (this.#repetitions.thinking.isLooping(text, () => false)) this.runaway = REPEATS;
    this.onDelta({ type: 'thinking_delta', text });
  }

  #addFragment(fragment: CallFragment): void {
    const isEmpty = !fragment.id && !fragment.name && !fragment.arguments;
    if (!isEmpty) this.#extend(this.#continuedBy(fragment) ?? this.#startCall(fragment), fragment);
  }

  #extend(call: ToolCall, { name, arguments: text = '' }: Partial<WrittenCall>): void {
    call.name ||= name ?? '';
    // Some servers open a call with empty arguments and then send the real ones.
    if (call.arguments === '{}' && text.startsWith('{')) call.arguments = '';
    call.arguments += text;
    this.onDelta({ type: 'call_delta', callId: call.id, tool: call.name, text });
  }

  /** Servers leave out the index, give every call index 0, repeat an id or send none, so no one field decides. */
  #continuedBy({ index, id, name, arguments: text }: CallFragment): ToolCall | undefined {
    const atIndex = this.#open.filter((open) => index === undefined || (open.index ?? index) === index);
    const open = atIndex.findLast((open) => !id || open.serverId === id) ?? (name ? undefined : atIndex.at(-1));
    if (!open || !name || !open.call.name) return open?.call;
    const opensAnother = text ? text.startsWith('{') : !id && index === undefined;
    const startsOver = name !== open.call.name || (opensAnother && parseJson(open.call.arguments) !== undefined);
    return startsOver ? undefined : open.call;
  }

  #startCall({ index, id }: Pick<CallFragment, 'index' | 'id'>): ToolCall {
    const usable = id && this.claimCallId(id) && this.#open.every(({ call }) => call.id !== id);
    const call = { id: usable ? id : `call_${randomUUID().slice(-12)}`, name: '', arguments: '' };
    this.#open.push({ call, index, serverId: id });
    return call;
  }
}

function isSameCall(a: WrittenCall, b: WrittenCall): boolean {
  const [first, second] = [a, b].map((call) => parseJson(markLargeIntegers(call.arguments || '{}')));
  return a.name === b.name && isDeepStrictEqual(first, second);
}
