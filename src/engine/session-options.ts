import type { Model } from '../models/model.js';
import type { Permissions } from '../permissions/permissions.js';
import type { Approver } from '../protocol/approval.js';
import type { SessionEvent } from '../protocol/events.js';
import type { Journal } from '../store/journal.js';
import type { Tool } from '../tools/tool.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Interceptor } from './interceptors.js';
import type { PromptOptions } from './prompt.js';
import type { SubagentSpec } from './subagents.js';

/** What the application layer hands the engine. */
export interface SessionOptions {
  /** Gives the model for the next request, or the one that a subagent names. What it throws fails the turn. */
  model(name?: string): Promise<Model>;
  workspace: Workspace;
  approver: Approver;
  permissions: Permissions;
  /** A journal that already holds a conversation resumes it. */
  journal: Journal;
  /** Asked at the start of each turn, so tools change between turns only. The engine adds `agent`. */
  tools(signal: AbortSignal): Promise<readonly Tool[]>;
  /** The checkpoints come after these. */
  interceptors?: readonly Interceptor[];
  subagents?: readonly SubagentSpec[];
  prompt?: PromptOptions;
  /** Limits on model requests. Reaching one fails the turn with `round_limit`. */
  maxRounds?: { perTurn?: number; perSession?: number };
  /** Turns undo on. `home` is the data folder, under which checkpoints are kept. */
  checkpoints?: { home: string };
  /** Whether the project's instruction files and skills are read. */
  trusted: boolean;
  /** Gets every event, in order. It must not throw. */
  onEvent(event: SessionEvent): void;
}
