import { type Endpoint, WIRE_FORMATS } from './endpoint.js';
import type { Model } from './model.js';
import { ModelError } from './model-error.js';
import { TolerantModel } from './tolerant-model.js';
import { listedModels } from './wire/catalog.js';
import { WIRES } from './wire/formats.js';
import { Server } from './wire/server.js';
import type { ModelOptions } from './wire/wire.js';
import { WireModel } from './wire/wire-model.js';

export type { Effort } from './model.js';
export type { ModelOptions };

/** Makes no request. Keep the result, as it remembers what it learns of its server. */
export async function connectModel(endpoint: Endpoint, id: string, options: ModelOptions = {}): Promise<Model> {
  return new TolerantModel(new WireModel(serverAt(endpoint, options), id, options));
}

export async function listModels(endpoint: Endpoint, signal: AbortSignal): Promise<string[]> {
  const models = await listedModels(serverAt(endpoint), signal);
  return models.map(({ id }) => id).sort();
}

function serverAt(endpoint: Endpoint, options?: ModelOptions): Server {
  const { format = 'openai-chat' } = endpoint;
  if (!WIRE_FORMATS.includes(format)) {
    throw new ModelError('not_configured', `"${format}" is not a wire format. Use one of ${WIRE_FORMATS.join(', ')}.`);
  }
  return new Server(endpoint, WIRES[format], options);
}
