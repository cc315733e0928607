import { APIError, OpenAI } from 'openai';
import type { Sdk, SdkOptions } from './wire.js';

type BuildRequest = OpenAI['buildRequest'];

class Client extends OpenAI {
  /** The transport sends its own headers, and building the library's took a tenth of each round. */
  override async buildRequest({ method, path, body, signal }: Parameters<BuildRequest>[0]): ReturnType<BuildRequest> {
    const req = { method, signal, headers: new Headers(), body: JSON.stringify(body) };
    return { req, url: path, timeout: this.timeout };
  }

  /** The library keeps only a body's `error` field, which many servers lack. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, body ?? { message: text }, text, headers);
  }
}

export function sdk(options: SdkOptions): Sdk {
  return new Client(options);
}

/** Azure's dated API reads the key from a header of its own, and takes a bearer token for one of Entra ID. */
export function headers(key: string | undefined, url: URL): Record<string, string> {
  if (!key) return {};
  return url.searchParams.has('api-version') ? { 'api-key': key } : { authorization: `Bearer ${key}` };
}
