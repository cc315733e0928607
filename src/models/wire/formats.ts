import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import { ANTHROPIC_URL, type WireFormat } from '../endpoint.js';
import { exactJson } from '../exact-json.js';
import { reader as anthropicReader } from './anthropic/reply.js';
import { body as anthropicBody } from './anthropic/request.js';
import { reader as chatReader } from './chat/reply.js';
import { body as chatBody } from './chat/request.js';
import { reader as responsesReader } from './responses/reply.js';
import { body as responsesBody } from './responses/request.js';
import type { Wire } from './wire.js';

export const WIRES: Record<WireFormat, Wire> = {
  'openai-chat': {
    path: '/chat/completions',
    headers: openAiHeaders,
    resource: (client) => (client as OpenAI).chat.completions,
    body: chatBody,
    reader: chatReader,
  },
  'openai-responses': {
    path: '/responses',
    headers: openAiHeaders,
    resource: (client) => (client as OpenAI).responses,
    body: responsesBody,
    reader: responsesReader,
  },
  anthropic: {
    path: '/messages',
    // Its SDKs add /v1, so providers publish their addresses without.
    base: (url) => (url.endsWith('/v1') ? url : `${url}/v1`),
    headers: anthropicHeaders,
    resource: (client) => (client as Anthropic).messages,
    body: anthropicBody,
    // Here a call's arguments go back as data, whose large integers must stay numbers.
    stringify: exactJson,
    reader: anthropicReader,
  },
};

/** Azure's dated API reads the key from a header of its own, and takes a bearer token for one of Entra ID. */
function openAiHeaders(key: string | undefined, url: URL): Record<string, string> {
  if (!key) return {};
  return url.searchParams.has('api-version') ? { 'api-key': key } : { authorization: `Bearer ${key}` };
}

function anthropicHeaders(key: string | undefined, url: URL): Record<string, string> {
  return {
    // The version that compatible servers know too.
    'anthropic-version': '2023-06-01',
    ...(key && { 'x-api-key': key }),
    // Some of those read the key from here, where Anthropic expects an OAuth token.
    ...(key && !ANTHROPIC_URL.startsWith(`${url.origin}/`) && { authorization: `Bearer ${key}` }),
  };
}
