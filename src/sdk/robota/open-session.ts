import { Session } from '../../engine/session.js';
import type { Model } from '../../models/model.js';
import { Permissions } from '../../permissions/permissions.js';
import { withoutModelKeys } from '../../permissions/secrets/model-keys.js';
import type { Approver } from '../../protocol/approval.js';
import type { SessionEvent } from '../../protocol/events.js';
import type { PermissionMode } from '../../protocol/modes.js';
import { homeFolder } from '../../store/home.js';
import type { Journal } from '../../store/journal.js';
import { SavedRuleStore } from '../../store/saved-rules.js';
import { SettingsFile } from '../../store/settings.js';
import { askUserQuestionTool } from '../../tools/ask-user-question.js';
import { diskWorkspace } from '../disk-workspace.js';
import { openJournal } from '../open-journal.js';
import { sessionIdOf } from '../session-id.js';
import { connectProvider, keysOf } from './connect-provider.js';
import { engineTools } from './engine-tools.js';
import type { IInteractiveSessionOptions, TPermissionMode } from './options.js';

const MODES: Record<TPermissionMode, PermissionMode> = {
  plan: 'plan',
  default: 'default',
  acceptEdits: 'auto-edit',
  bypassPermissions: 'yolo',
};

interface Host {
  approver: Approver;
  answersQuestions(): boolean;
  onEvent(event: SessionEvent): void;
}

/** Sets up the engine from Robota's options. */
export function openSession(
  cwd: string,
  options: IInteractiveSessionOptions,
  { approver, answersQuestions, onEvent }: Host,
): { session: Session; journal: Journal } {
  const { provider, resumeSessionId, forkSession } = options;
  const tools = engineTools(options.additionalTools ?? []);
  const keys = keysOf(provider, process.env);
  const home = homeFolder(process.env);
  const settings = new SettingsFile(home);
  const sessionId = sessionIdOf({ resume: resumeSessionId, forkSession });
  const workspace = diskWorkspace(cwd, withoutModelKeys(process.env, keys), sessionId);
  const permissions = new Permissions(workspace, {
    mode: MODES[options.permissionMode ?? 'default'],
    allow: options.allowedTools,
    exclude: options.deniedTools,
    ownTools: options.additionalTools?.map(({ schema }) => schema.name),
    sandbox: options.sandbox,
    saved: new SavedRuleStore(settings, workspace.folders[0] ?? cwd),
  });

  const earlier = { id: resumeSessionId, fork: forkSession, option: 'resumeSessionId' };
  const journal = openJournal(home, sessionId, workspace.folders, earlier);

  let model: Model | undefined;
  const session = new Session({
    model: async () => (model ??= await connectProvider(options, settings, keys)),
    workspace,
    approver,
    permissions,
    journal,
    tools: async () => (answersQuestions() ? [...tools, askUserQuestionTool] : tools),
    prompt: { replace: options.systemPrompt, append: options.appendSystemPrompt },
    maxRounds: { perTurn: options.maxTurns },
    trusted: options.projectAccess?.status === 'trusted',
    onEvent,
  });
  return { session, journal };
}
