import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { RunningCommand, WaitOptions } from '../workspace/shell/running-command.js';
import { all } from './other-arguments.js';
import { runShellCommandTool } from './run-shell-command.js';
import { LONGEST_WAIT_MS, reportCommand } from './support/command-report.js';
import { defineTool, type ToolOutput } from './tool.js';

const POLL_MS = 50;

export const backgroundCommandTool = defineTool({
  name: 'background_command',
  description: "Read a background command's new output, or stop it.",
  kind: 'act',
  family: 'Bash',
  comesWith: runShellCommandTool.name,
  unstatedWrites: true,
  label: { icon: 'server-process', verb: 'Background command', wording: 'sentence' },
  schema: z.object({
    id: z.number(),
    stop: z.boolean().optional(),
    wait: z.number().optional().describe('Most ms to wait for its end'),
  }),
  otherArguments: { ...all('id', 'shell_id', 'bash_id', 'task_id'), timeout: 'wait' },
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
        else await waitForEnd(command, { timeout: Math.min(Math.max(wait, 0), LONGEST_WAIT_MS), signal, showOutput });
        const report = await reportCommand(workspace, command, notify);
        return signal.aborted ? { ...report, status: 'cancelled' } : report;
      },
    };
  },
});

/** After `build &` the shell is long gone, and it is the build that the model waits for. */
async function waitForEnd(command: RunningCommand, options: WaitOptions): Promise<void> {
  const deadline = performance.now() + options.timeout;
  await command.wait(options);
  while (command.active && !options.signal.aborted && performance.now() < deadline) await sleep(POLL_MS);
}
