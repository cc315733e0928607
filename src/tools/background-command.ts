import * as z from 'zod';
import { LONGEST_WAIT_MS, reportCommand } from './support/command-report.js';
import { defineTool, type ToolOutput } from './tool.js';

export const backgroundCommandTool = defineTool({
  name: 'background_command',
  description: "Read a background command's new output, or stop it.",
  kind: 'act',
  schema: z.object({
    id: z.number(),
    stop: z.boolean().optional(),
    wait: z.number().optional().describe('Most ms to wait for its end'),
  }),
  async prepare({ id, stop, wait = 0 }, { workspace }) {
    const { shell } = workspace;
    return {
      subject: `${stop ? 'Stop' : 'Read'} background command ${id}`,
      effects: [],
      async run({ signal, showOutput, notify }): Promise<ToolOutput> {
        const command = shell.held.get(id);
        if (!command) {
          const ids = [...shell.held.keys()].join(', ');
          throw new Error(`No background command has id ${id}. ${ids ? `The ids are: ${ids}.` : 'None is running.'}`);
        }
        if (stop && command.active) await command.stop();
        else await command.wait({ timeout: Math.min(Math.max(wait, 0), LONGEST_WAIT_MS), signal, showOutput });
        const report = await reportCommand(workspace, command, notify);
        return signal.aborted ? { ...report, status: 'cancelled' } : report;
      },
    };
  },
});
