import { type Anthropic, BaseAnthropic } from '@anthropic-ai/sdk/client';
import { ANTHROPIC_URL } from '../../endpoint.js';
import { exactJson } from '../../exact-json.js';
import type { Wire } from '../wire.js';
import { reader } from './reply.js';
import { body } from './request.js';

type BuildRequest = BaseAnthropic['buildRequest'];

class Client extends BaseAnthropic {
  /** Here a call's arguments go back as data, whose large integers the library would write as strings. */
  override buildRequest(...[options, retries]: Parameters<BuildRequest>): ReturnType<BuildRequest> {
    const written = options.body
      ? { body: exactJson(options.body), headers: { 'content-type': 'application/json' } }
      : {};
    return super.buildRequest({ ...options, ...written }, retries);
  }
}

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
  sdk: (options) => new Client({ ...options, streamIdleTimeout: null }),
  resource: (client) => (client as Anthropic).messages,
  body,
  reader,
};
