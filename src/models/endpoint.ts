import { ModelError } from './model-error.js';

export const WIRE_FORMATS = ['openai-chat', 'openai-responses', 'anthropic'] as const;
export type WireFormat = (typeof WIRE_FORMATS)[number];

export const OPENAI_URL = 'https://api.openai.com/v1';
export const ANTHROPIC_URL = 'https://api.anthropic.com/v1';

/** Spelt out, so that the library's types do not need Node's. */
export type Environment = Record<string, string | undefined>;

export interface Endpoint {
  baseUrl: string;
  apiKey?: string;
  /** Chat completions if absent. */
  format?: WireFormat;
}

/** Accepts an address as people paste it, and throws if it is none. */
export function normalizeBaseUrl(typed: string): string {
  const url = URL.parse(typed.trim());
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ModelError('not_configured', `"${typed}" is not an endpoint. It must start with http:// or https://.`);
  }
  if (url.username || url.password) {
    throw new ModelError('not_configured', 'The endpoint holds a user name or password. Give a key on its own.');
  }
  const path = url.pathname.replace(/\/+$/, '');
  const basePath = path === '' ? '/v1' : path.replace(/\/(chat\/completions|responses|messages)$/, '');
  return `${url.origin}${basePath}${url.search}`;
}

/** Accepts a key as people paste it, and throws if it cannot be one. */
export function normalizeKey(typed: string | undefined): string | undefined {
  const key = typed?.trim();
  if (key && !/^[ -~]+$/.test(key)) {
    throw new ModelError('bad_key', 'The API key holds a line break or a character that is not ASCII. Copy it again.');
  }
  return key || undefined;
}

export function endpointFromEnv(env: Environment, format?: WireFormat): Endpoint | undefined {
  const [baseUrl, apiKey, usualUrl] =
    format === 'anthropic'
      ? [env.ANTHROPIC_BASE_URL, env.ANTHROPIC_API_KEY, ANTHROPIC_URL]
      : [env.OPENAI_BASE_URL, env.OPENAI_API_KEY, OPENAI_URL];
  if (!baseUrl && !apiKey) return undefined;
  return { baseUrl: baseUrl || usualUrl, apiKey, ...(format && { format }) };
}

export function modelFromEnv(env: Environment, format?: WireFormat): string | undefined {
  const named = format === 'anthropic' ? env.ANTHROPIC_MODEL : env.OPENAI_MODEL?.trim() || env.QWEN_MODEL;
  return named?.trim() || undefined;
}
