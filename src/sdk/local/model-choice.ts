import { KeptModels } from '../../engine/kept-models.js';
import type { Model } from '../../models/model.js';
import { ModelError } from '../../models/model-error.js';
import type { WireFormat } from '../../models/wire-formats.js';
import { withoutModelKeys } from '../../permissions/secrets/model-keys.js';
import { type Choice, chooseModel, vendorOf } from '../../store/model-choice.js';
import { type Profiles, profileKeys, withoutProfileKeys } from '../../store/profiles.js';
import type { AuthType, QueryOptions } from '../options.js';

/** The endpoint that the executable has chosen, and the profiles that it knows. */
export interface HostModel {
  choice: Choice | undefined;
  profiles: Profiles;
}

export function formatOf(authType: AuthType | undefined): WireFormat {
  return authType === 'anthropic' || authType === 'openai-responses' ? authType : 'openai-chat';
}

/** The session's present model. Without a host, only the environment names the endpoint. */
export class ModelChoice {
  id: string | undefined;
  /** The environment for commands and MCP servers. */
  readonly toolEnv: NodeJS.ProcessEnv;
  readonly #kept = new KeptModels();
  readonly #choice: Choice | undefined;
  readonly #otherKeys: string[];

  constructor(
    private readonly options: QueryOptions,
    env: NodeJS.ProcessEnv,
    host: HostModel | undefined,
  ) {
    const profiles = host?.profiles ?? {};
    const choice = host ? host.choice : chooseModel({ format: formatOf(options.authType) }, { profiles }, env);
    this.#choice = choice && { ...choice, effort: options.effort ?? choice.effort };
    this.#otherKeys = profileKeys(profiles, env);
    this.id = options.model ?? choice?.model;
    this.toolEnv = withoutProfileKeys(
      withoutModelKeys(env, [choice?.endpoint.apiKey ?? '', ...this.#otherKeys]),
      profiles,
    );
  }

  async model(id = this.id): Promise<Model> {
    const vendor = vendorOf(this.#choice?.endpoint.format ?? formatOf(this.options.authType));
    if (!this.#choice)
      throw new ModelError('not_configured', `No endpoint is set. Set ${vendor}_BASE_URL, ${vendor}_API_KEY or both.`);
    const { profile } = this.#choice;
    const where = profile === undefined ? `set ${vendor}_MODEL` : `set "model" in the profile "${profile}"`;
    if (!id) throw new ModelError('not_configured', `No model is set. Name one, or ${where}.`);
    return this.#kept.get(this.#choice, id, this.#otherKeys);
  }
}
