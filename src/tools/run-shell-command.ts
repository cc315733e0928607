import * as z from 'zod';
import { resolvePath } from '../workspace/paths.js';
import { all } from './other-arguments.js';
import { type CommandReport, LONGEST_WAIT_MS, reportCommand } from './support/command-report.js';
import { defineTool, type ToolOutput } from './tool.js';

const DEFAULT_TIMEOUT_MS = 120_000;
/** Long enough for a mistyped command or a taken port to show. */
const BACKGROUND_START_MS = 1000;

/** Models also send it as a flag. */
function asReason(value: unknown): unknown {
  if (value === null || /^(false|no|)$/i.test(String(value).trim())) return undefined;
  return String(value) === 'true' ? 'no reason was given' : value;
}

export const runShellCommandTool = defineTool({
  name: 'run_shell_command',
  description: 'Run a command in a fresh shell, with no stdin. Long output is cut and saved to a file.',
  kind: 'act',
  aliases: ['Bash', 'Shell', 'ShellTool'],
  family: 'Bash',
  label: { icon: 'terminal', verb: 'Run', argument: 'command', subjectAs: 'command' },
  schema: z.object({
    command: z.string(),
    is_background: z.boolean().optional().describe('For servers and watchers'),
    timeout: z.number().optional().describe(`In ms, default ${DEFAULT_TIMEOUT_MS}, max ${LONGEST_WAIT_MS}`),
    directory: z.string().optional().describe('Default: workspace root'),
    outside_sandbox: z.preprocess(asReason, z.string().optional()).optional().describe('Why, if it must'),
  }),
  otherArguments: {
    cmd: 'command',
    ...all('directory', 'cwd', 'workdir', 'working_dir', 'working_directory', 'dir', 'dir_path'),
    ...all('is_background', 'run_in_background', 'background'),
    timeout_ms: 'timeout',
    dangerouslyDisableSandbox: 'outside_sandbox',
  },
  async prepare({ command, is_background, timeout: asked, directory: place, outside_sandbox }, { workspace, sandbox }) {
    if (command.trim() === '') throw new Error('command is empty. Give the command to run.');
    if (command.includes('\0')) throw new Error('command holds a NUL character, which no shell can take.');
    const { shell } = workspace;
    const directory = await resolvePath(workspace, place ?? '.');
    const limit = asked && asked > 0 ? Math.min(asked, LONGEST_WAIT_MS) : DEFAULT_TIMEOUT_MS;
    return {
      subject: command,
      effects: [
        { kind: 'command', command, directory, ...(sandbox && outside_sandbox && { outsideSandbox: outside_sandbox }) },
      ],
      async run({ signal, showOutput, confinement, masking, notify }): Promise<ToolOutput> {
        if (signal.aborted) return { text: 'Stopped before it started.', status: 'cancelled' };
        const running = await shell.start(command, directory, { confinement, masking });
        const result = await running.wait({ timeout: is_background ? BACKGROUND_START_MS : limit, signal, showOutput });
        const report = (stopNote?: string): Promise<CommandReport> =>
          reportCommand(workspace, running, notify, stopNote);
        if (result === 'aborted' || running.stopped) {
          await running.stop();
          return { ...(await report()), status: 'cancelled' };
        }
        if (result === 'exited' || is_background) return report();
        await running.stop();
        const note = `Timed out after ${limit} ms and was stopped. Raise timeout (in ms), or set is_background.`;
        const { text, detail } = await report(note);
        return { text, detail: { ...detail, ending: 'timed_out' }, status: 'error' };
      },
    };
  },
});
