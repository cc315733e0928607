import * as z from 'zod';
import type { PermissionMode } from '../protocol/modes.js';
import { defineTool, type Tool } from './tool.js';

/** For hosts where a person approves the plan. In the library the caller changes the mode. */
export function exitPlanModeTool(mode: () => PermissionMode, setMode: (mode: PermissionMode) => void): Tool {
  return defineTool({
    name: 'exit_plan_mode',
    description: 'In plan mode only: present your finished plan, in Markdown, for approval.',
    kind: 'act',
    schema: z.object({ plan: z.string().min(1) }),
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
