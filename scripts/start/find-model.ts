import { chooseModel } from '../../src/models/choice.js';
import { modelFromEnv } from '../../src/models/endpoint.js';
import { findLocalServers } from '../../src/models/local-servers.js';
import { homeFolder } from '../../src/store/home.js';
import { SettingsFile } from '../../src/store/settings.js';
import type { Running } from '../provision/processes.js';
import type { OpenModel } from './catalog.js';
import { startLlamaServer } from './llama-server.js';
import { obtainModel } from './model-file.js';
import type { Terminal } from './terminal.js';

export interface FoundModel {
  description: string;
  /** What the editor's environment needs besides the user's own. */
  env?: Record<string, string>;
  server?: Running;
}

export interface ModelSources {
  env: NodeJS.ProcessEnv;
  terminal: Terminal;
  openModels: OpenModel[];
}

/** What the extension will choose by itself. */
async function configured({ env }: ModelSources): Promise<FoundModel | undefined> {
  const settings = new SettingsFile(homeFolder(env));
  const choice = chooseModel({}, await settings.read(), env);
  if (!choice) return undefined;
  const place =
    choice.source === 'profile' ? `${settings.path} (enter its key again, if it needs one)` : 'your environment';
  return { description: `${choice.model ?? 'one to choose'}, at the endpoint in ${place}` };
}

async function alreadyRunning({ env }: ModelSources): Promise<FoundModel | undefined> {
  const servers = await findLocalServers(env);
  const offers = servers.flatMap((server) => server.models.map((model) => ({ ...server, model })));
  const offer = offers.find(({ model }) => model === modelFromEnv(env)) ?? offers[0];
  if (!offer) return undefined;
  return {
    description: `${offer.model}, from ${offer.name} at ${offer.baseUrl}`,
    env: { OPENAI_BASE_URL: offer.baseUrl, OPENAI_MODEL: offer.model },
  };
}

async function downloaded({ env, terminal, openModels }: ModelSources): Promise<FoundModel | undefined> {
  try {
    const file = await obtainModel(openModels, env, terminal);
    if (!file) return undefined;
    terminal.say(`Loading ${file.path}…`);
    const server = await startLlamaServer(file, env);
    return {
      description: `${file.model.name}, served by llama.cpp at ${server.baseUrl}`,
      env: { OPENAI_BASE_URL: server.baseUrl, OPENAI_API_KEY: server.apiKey, OPENAI_MODEL: file.model.name },
      server,
    };
  } catch (error) {
    // The editor is still worth opening: its set-up can connect to a model elsewhere.
    terminal.say((error as Error).message);
    return undefined;
  }
}

export async function findModel(sources: ModelSources): Promise<FoundModel> {
  const choice = (await configured(sources)) ?? (await alreadyRunning(sources)) ?? (await downloaded(sources));
  return choice ?? { description: 'none yet; the Deckhand panel will help you set one up' };
}
