import * as vscode from 'vscode';
import type { Incoming } from '../../engine/incoming.js';
import { Session } from '../../engine/session.js';
import { Permissions } from '../../permissions/permissions.js';
import type { UserEntry } from '../../protocol/entries.js';
import type { SessionEvent } from '../../protocol/events.js';
import type { PermissionMode } from '../../protocol/modes.js';
import type { Draft } from '../../protocol/panel.js';
import { outputFolder } from '../../store/home.js';
import type { Journal } from '../../store/journal.js';
import { SavedRuleStore } from '../../store/saved-rules.js';
import { SettingsFile } from '../../store/settings.js';
import type { Tool } from '../../tools/tool.js';
import type { Approvals } from '../approvals/approvals.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import type { Log } from '../log.js';
import type { Models } from '../models/models.js';
import { editorWorkspace } from '../workspace/editor-workspace.js';
import type { UnsavedEdits } from '../workspace/unsaved-edits.js';
import { watchUserChanges } from './user-changes.js';

export interface ChatServices {
  home: string;
  log: Log;
  models: Models;
  approvals: Approvals;
  knowledge: Knowledge;
  unsaved: UnsavedEdits;
  mcpTools(signal: AbortSignal): Promise<Tool[]>;
  /** Puts a message that the model never got back into the input. */
  giveBack(draft: Draft): void;
}

export interface SessionOwner {
  id: string;
  journal: Journal;
  mode: PermissionMode;
  sandbox: boolean;
  setMode(mode: PermissionMode): void;
  /** The messages that the user has sent during the turn. */
  takeQueued(): UserEntry[];
  /** Fires when the user sends a message during the turn. */
  queuedSignal(): AbortSignal;
  /** Tells the user what the turn waits for, if `work` takes long. */
  waitFor<Result>(what: string, work: Promise<Result>): Promise<Result>;
  onEvent(event: SessionEvent): void;
}

export interface EditorSession {
  session: Session;
  close(): Promise<void>;
}

/** The engine with the editor as its host, for the workspace's present folders and level of trust. */
export function openEditorSession(owner: SessionOwner, services: ChatServices): EditorSession {
  const { home, models, approvals, knowledge, unsaved, mcpTools } = services;
  const { id, journal, mode, sandbox } = owner;
  const trusted = vscode.workspace.isTrusted;
  const workspace = editorWorkspace(outputFolder(home, id), unsaved, models.commandEnv);
  const [root] = workspace.folders;
  const saved = root === undefined ? undefined : new SavedRuleStore(new SettingsFile(home), root);
  // Even a command that only reads can run a project's code, as git does by its settings.
  const exclude = trusted ? [] : ['run_shell_command'];
  const permissions = new Permissions(workspace, { mode, sandbox, exclude, undoable: true, saved });
  const known = knowledge.forSession(workspace);

  // Loaded by the first turn, so that opening the chat does not wait for their schemas.
  let own: Promise<Tool[]> | undefined;
  const tools = async (signal: AbortSignal): Promise<Tool[]> => {
    own ??= import('./session-tools.js').then(({ sessionTools }) =>
      sessionTools({ trusted, permissions, beforeCommand: (stopped) => approvals.offerToSave(id, stopped) }),
    );
    return [...(await own), ...known.tools, ...(await owner.waitFor('MCP servers', mcpTools(signal)))];
  };

  const incoming: Incoming = async (moment, signal) => {
    // A message of the user's does not wait for slow diagnostics.
    const news = await owner.waitFor(
      'the editor to check the edits',
      known.news(moment, AbortSignal.any([signal, owner.queuedSignal()])),
    );
    return signal.aborted
      ? []
      : [...owner.takeQueued(), ...(news ? [{ type: 'note', topic: 'editor', text: news } as const] : [])];
  };

  const session = new Session({
    model: (name) => models.model(name),
    workspace,
    permissions,
    approver: approvals.approverFor(owner),
    journal,
    tools,
    incoming,
    checkpoints: { home },
    trusted,
    onEvent(event) {
      if (event.type === 'turn_end') known.endTurn();
      owner.onEvent(event);
    },
  });
  const subscriptions = vscode.Disposable.from(known, watchUserChanges(session), {
    dispose: () => approvals.forget(owner),
  });
  return { session, close: () => session.close().finally(() => subscriptions.dispose()) };
}
