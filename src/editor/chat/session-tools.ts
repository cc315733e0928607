import { aroundRuns } from '../../engine/around-runs.js';
import type { Permissions } from '../../permissions/permissions.js';
import { askUserQuestionTool } from '../../tools/ask-user-question.js';
import { BUILTIN_TOOLS } from '../../tools/builtin.js';
import { exitPlanModeTool } from '../../tools/exit-plan-mode.js';
import type { Tool } from '../../tools/tool.js';

interface ToolsHost {
  trusted: boolean;
  permissions: Permissions;
  beforeCommand(signal: AbortSignal): Promise<unknown>;
}

/** Deckhand's own tools in the editor. An untrusted workspace gets no way out of plan mode. */
export function sessionTools({ trusted, permissions, beforeCommand }: ToolsHost): Tool[] {
  if (!trusted) return [...BUILTIN_TOOLS, askUserQuestionTool];
  const builtin = aroundRuns(BUILTIN_TOOLS, async (_, call, context) => {
    if (call.effects.some(({ kind }) => kind === 'command')) await beforeCommand(context.signal);
    return call.run(context);
  });
  return [...builtin, exitPlanModeTool(permissions), askUserQuestionTool];
}
