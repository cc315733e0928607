import * as z from 'zod';
import type { PermissionMode } from '../protocol/modes.js';
import type { ToolDeclaration } from '../protocol/tools.js';
import { all, harmless } from './other-arguments.js';
import { defineTool, type Tool } from './tool.js';

export const EXIT_PLAN_MODE_TOOL: ToolDeclaration = {
  name: 'exit_plan_mode',
  kind: 'act',
  aliases: ['ExitPlanMode', 'ExitPlanModeTool'],
  mainAgentOnly: true,
  label: { icon: 'list-ordered', verb: 'Plan', planArgument: 'plan' },
};

/** For hosts where a person approves the plan. In the library the caller changes the mode. */
export function exitPlanModeTool(mode: () => PermissionMode, setMode: (mode: PermissionMode) => void): Tool {
  return defineTool({
    ...EXIT_PLAN_MODE_TOOL,
    description: 'In plan mode only: present your finished plan, in Markdown, for approval.',
    schema: z.object({ plan: z.string().min(1) }),
    otherArguments: all(harmless, 'originalRequest', 'researchSummary'),
    async prepare({ plan }) {
      if (mode() !== 'plan') throw new Error('Plan mode is off, so no plan needs approval. Go on with the task.');
      return {
        subject: 'Plan',
        effects: [{ kind: 'plan', plan }],
        async run({ approval }) {
          setMode(approval?.mode ?? 'default');
          return { text: 'The user approved the plan. Carry it out.', detail: { kind: 'plan', plan } };
        },
      };
    },
  });
}
