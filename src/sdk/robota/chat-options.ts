// Robota's options, in the words of openChat().
import { commandEnv } from '../../app/models.js';
import type { ChatOptions } from '../../app/options.js';
import { Project } from '../../app/project.js';
import type { Model } from '../../models/model.js';
import type { PermissionMode } from '../../protocol/modes.js';
import { connectProvider, keysOf } from './connect-provider.js';
import { engineTools } from './engine-tools.js';
import type { IInteractiveSessionOptions, TPermissionMode } from './options.js';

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
