import type { Environment } from '../endpoint.js';
import type { Effort, ModelRequest, ReplyPart } from '../model.js';

export interface ModelOptions {
  effort?: Effort;
  maxTokens?: number;
  temperature?: number;
  responseFormat?: { type: 'text' | 'json_object' };
  /** How long the server may stay silent, before its reply and within it. */
  timeoutMs?: number;
  /** The vendor's SDK object. It then makes the requests, with its own address and key. */
  client?: object;
  /** Where the proxy variables are read. The process's own if absent. */
  env?: Environment;
}

/**
 * Whether a request may have a feature that some servers refuse. True until the server refuses a request
 * that had the feature, in words that match `complaint`. So ask only about what would be sent.
 * `loss` is what the user is told if the request must go without.
 */
export type Accepts = (feature: string, complaint: RegExp, loss?: string) => boolean;

export interface WireRequest extends ModelRequest, ModelOptions {
  model: string;
  accepts: Accepts;
}

export interface ReplyOutput {
  emit(part: ReplyPart): void;
  /** Stores data with the reply. It comes back as that message's `replay.data`, to this provider alone. */
  keep(data: unknown): void;
}

/** A wire format: how to write a request and read its reply. It holds no state. */
export interface Wire {
  /** Where requests go, below the base address. */
  path: string;
  /** The base address, if this format's users write it differently. */
  base?(url: string): string;
  headers(key: string | undefined, url: URL): Record<string, string>;
  /** The part of a caller's own SDK object that makes these requests. */
  resource(client: object): { create(body: never, options: object): PromiseLike<unknown> };
  body(request: WireRequest): object;
  /** In place of `JSON.stringify`. */
  stringify?(body: object): string;
  /** A reader for one reply. It is given each event, or the whole reply, and says when no more will come. */
  reader(output: ReplyOutput, options: ModelOptions): (event: never) => 'last' | undefined;
}
