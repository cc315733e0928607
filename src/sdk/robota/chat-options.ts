// Robota's options, in the words of openChat().
import { commandEnv } from '../../app/models.js';
import type { ChatOptions } from '../../app/options.js';
import { Project } from '../../app/project.js';
import type { Model } from '../../models/model.js';
import type { PermissionMode } from '../../protocol/modes.js';
import type { SettingsFile } from '../../store/settings.js';
import { engineTools } from './engine-tools.js';
import type { CommonOptions, IInteractiveSessionOptions, TPermissionMode } from './options.js';
import { ProviderModel } from './provider-model.js';
import type { IAIProvider } from './provider-types.js';
import { connectionOf, hasOwnChat } from './providers.js';

const LAST_RESORT_MODEL = 'claude-opus-4-5';
const MODES: Record<TPermissionMode, PermissionMode> = {
  plan: 'plan',
  default: 'default',
  acceptEdits: 'auto-edit',
  bypassPermissions: 'yolo',
};

export function chatOptionsOf(cwd: string, options: IInteractiveSessionOptions): ChatOptions {
  const tools = engineTools(options.additionalTools ?? []);
  const keys = keysOf(options.provider, process.env);
  const project = Project.at(cwd, process.env, { trusted: options.projectAccess?.status === 'trusted' });
  let model: Model | undefined;
  return {
    project,
    models: {
      get: async () => (model ??= await connectProvider(options, project.settings, keys)),
      commandEnv: commandEnv(process.env, keys),
    },
    ...project.idFor({ resume: options.resumeSessionId, fork: options.forkSession }, 'resumeSessionId'),
    settings: { mode: MODES[options.permissionMode ?? 'default'], sandbox: options.sandbox },
    rules: { allow: options.allowedTools, exclude: options.deniedTools, ownTools: tools.map(({ name }) => name) },
    checkpoints: false,
    tools: async () => tools,
    prompt: { replace: options.systemPrompt, append: options.appendSystemPrompt },
    maxRounds: { perTurn: options.maxTurns },
  };
}

/** The engine gets our adapter itself, unless someone has put their own `chat` in the way. */
async function connectProvider(options: CommonOptions, settings: SettingsFile, keys: string[]): Promise<Model> {
  const { provider, responseFormat } = options;
  const id = options.model ?? (await defaultModel(provider, settings)) ?? LAST_RESORT_MODEL;
  const connection = hasOwnChat(provider) && connectionOf(provider);
  return connection ? connection.model(id, { responseFormat }) : new ProviderModel(provider, id, keys, responseFormat);
}

/** A provider that wraps another hides its key, which most likely came from one of the usual variables. */
function keysOf(provider: IAIProvider, env: NodeJS.ProcessEnv): string[] {
  return [connectionOf(provider)?.endpoint.apiKey, provider.apiKey, env.ANTHROPIC_API_KEY, env.OPENAI_API_KEY]
    .filter((key) => typeof key === 'string')
    .map((key) => key.trim());
}

/** The saved model belongs to the saved endpoint, so it is not asked of a provider that is known to be elsewhere. */
async function defaultModel(provider: IAIProvider, settings: SettingsFile): Promise<string | undefined> {
  const connection = connectionOf(provider);
  if (connection?.defaultModel) return connection.defaultModel;
  const profile = await settings.defaultProfile();
  const originOf = (url = ''): string | undefined => URL.parse(url)?.origin;
  const elsewhere = connection && originOf(connection.endpoint.baseUrl) !== originOf(profile?.baseUrl);
  return elsewhere ? undefined : profile?.model;
}
