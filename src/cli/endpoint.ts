import { endpointFromEnv, OPENAI_URL } from '../models/endpoint.js';
import { formatOf, type HostModel } from '../sdk/local/model-choice.js';
import type { QueryOptions } from '../sdk/options.js';
import { type Choice, chooseModel } from '../store/model-choice.js';
import type { Flags } from './flags.js';
import { userSettings } from './project.js';

/** The endpoint that the flags, the environment and the profiles give. */
export async function chooseEndpoint(flags: Flags, options: QueryOptions): Promise<HostModel> {
  const { profile, 'openai-base-url': address, 'openai-api-key': apiKey } = flags;
  if (profile !== undefined && (address !== undefined || options.authType))
    throw new Error(
      'A profile has its own address and format. Give --profile without --openai-base-url or --auth-type.',
    );
  if (options.authType === 'anthropic' && (address ?? apiKey) !== undefined)
    throw new Error(
      'With --auth-type anthropic, set ANTHROPIC_BASE_URL and ANTHROPIC_API_KEY in place of the --openai options.',
    );
  // A key alone is not meant for whichever profile happens to be the default.
  const isLoneKey = apiKey !== undefined && profile === undefined;
  const baseUrl = address ?? (isLoneKey ? (endpointFromEnv(process.env)?.baseUrl ?? OPENAI_URL) : undefined);
  const format = options.authType || flags.channel || baseUrl ? formatOf(options.authType) : undefined;
  const saved = await userSettings().read();
  const choice = chooseModel({ baseUrl, profile, format }, saved, process.env);
  if (choice && apiKey !== undefined) choice.endpoint.apiKey = apiKey;
  return { choice, profiles: saved.profiles };
}

/** What to add if the endpoint refuses a request that had no key. */
export function keyHintFor(choice: Choice | undefined): string | undefined {
  if (!choice || choice.endpoint.apiKey) return undefined;
  const { source, keyVariable } = choice;
  if (source === 'profile') {
    const next = keyVariable ? `Set ${keyVariable}.` : `Name a variable in the profile's "keyVariable", and set it.`;
    return `No key was sent, as keys saved in the editor stay there. ${next}`;
  }
  if (keyVariable) return `No key was sent. Set ${keyVariable}.`;
  return 'OPENAI_API_KEY was not sent: it goes only to OPENAI_BASE_URL. Set both.';
}
