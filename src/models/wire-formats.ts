import type { Wire } from './wire/wire.js';

type Adapter = () => Promise<{ wire: Wire }>;

/** Each wire format by its name in settings. Its adapter loads on first use. */
export const ADAPTERS = named({
  'openai-chat': () => import('./wire/chat/index.js'),
  'openai-responses': () => import('./wire/responses/index.js'),
  anthropic: () => import('./wire/anthropic/index.js'),
});

export type WireFormat = keyof typeof ADAPTERS;
export const WIRE_FORMATS = Object.keys(ADAPTERS) as WireFormat[];

/** Infers the names alone, which keeps the vendors' types out of the library's. */
function named<Name extends string>(adapters: Record<Name, Adapter>): Record<Name, Adapter> {
  return adapters;
}
