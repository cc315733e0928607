import { listModels } from './connect.js';
import { PRESETS } from './presets.js';

export interface LocalServer {
  name: string;
  baseUrl: string;
  models: string[];
}

const USUAL_PLACES = PRESETS.flatMap(({ name, baseUrl, local }) => (local && baseUrl ? [{ name, baseUrl }] : []));
// A closed port answers at once. This covers loading the HTTP client on a busy computer.
const PROBE_TIMEOUT_MS = 3000;

/**
 * The servers on this computer that list at least one chat model. No key is sent.
 * DECKHAND_LOCAL_SERVERS, a list of addresses with commas between, replaces those of the local presets.
 */
export async function findLocalServers(env: NodeJS.ProcessEnv): Promise<LocalServer[]> {
  const addresses = env.DECKHAND_LOCAL_SERVERS?.split(',').map((address) => address.trim());
  const places = addresses?.filter(Boolean).map((baseUrl) => ({ name: 'Local server', baseUrl })) ?? USUAL_PLACES;
  const servers = await Promise.all(
    places.map(async (place) => {
      const models = await listModels(place, AbortSignal.timeout(PROBE_TIMEOUT_MS)).catch(() => []);
      return { ...place, models: models.filter((id) => !/embed/i.test(id)) };
    }),
  );
  return servers.filter(({ models }) => models.length > 0);
}
