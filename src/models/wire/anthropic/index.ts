import { type Anthropic, BaseAnthropic } from '@anthropic-ai/sdk/client';
import { ANTHROPIC_URL } from '../../endpoint.js';
import type { Wire } from '../wire.js';
import { reader } from './reply.js';
import { body } from './request.js';

/** Anthropic's Messages API. */
export const wire: Wire = {
  path: '/messages',
  // Its SDKs add /v1, so providers publish their addresses without.
  base: (url) => (url.endsWith('/v1') ? url : `${url}/v1`),
  headers: (key, url) => ({
    // The version that compatible servers know too.
    'anthropic-version': '2023-06-01',
    ...(key && { 'x-api-key': key }),
    // Some of those read the key from here, where Anthropic expects an OAuth token.
    ...(key && !ANTHROPIC_URL.startsWith(`${url.origin}/`) && { authorization: `Bearer ${key}` }),
  }),
  sdk: (options) => new BaseAnthropic({ ...options, streamIdleTimeout: null }),
  resource: (client) => (client as Anthropic).messages,
  body,
  reader,
};
