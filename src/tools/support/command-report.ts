import type { ToolDetail } from '../../protocol/details.js';
import type { RunningCommand } from '../../workspace/shell/running-command.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { ToolOutput } from '../tool.js';
import { placeholderHint, sandboxHint, serverNote, tellOfGuarded, tellOfServers } from './sandbox-notes.js';

export const LONGEST_WAIT_MS = 600_000;

export interface CommandReport extends ToolOutput {
  detail: Extract<ToolDetail, { kind: 'command' }>;
}

/** The output since the last report, and how the command stands. `stopNote` says why it was stopped, if it was. */
export async function reportCommand(
  { shell, folders }: Workspace,
  command: RunningCommand,
  notify: (text: string) => void,
  stopNote = 'Stopped.',
): Promise<CommandReport> {
  await tellOfGuarded([command], folders, notify);
  const opened = await tellOfServers(shell, notify);
  const { id, active, stopped, exitCode, sandboxed } = command;
  const own = sandboxed?.servers?.addresses ?? [];
  const servers = [...own, ...opened.filter(({ url }) => !own.some((server) => server.url === url))];
  const ofSandbox = { ...(sandboxed && { confined: true }), ...(servers.length > 0 && { servers }) };
  const output = command.takeOutput().trimEnd();
  if (!active) shell.release(command);
  const withNotes = (...notes: (string | false)[]): string =>
    [output, ...[...notes, ...servers.map(serverNote)].map((note) => note && `[${note}]`)].filter(Boolean).join('\n') ||
    '[No output. Exit code 0.]';

  if (stopped || exitCode === null) {
    return {
      text: withNotes(stopped ? stopNote : `Running in the background with id ${id}.`),
      detail: { kind: 'command', output, exitCode: null, ending: stopped ? 'stopped' : 'background', ...ofSandbox },
    };
  }
  return {
    text: withNotes(
      exitCode !== 0 && `Exit code ${exitCode}.`,
      active && `A process that it started goes on in the background with id ${id}.`,
      sandboxed !== undefined && sandboxHint(sandboxed.confinement, output, exitCode),
      sandboxed !== undefined && placeholderHint(sandboxed.confinement, output),
    ),
    detail: { kind: 'command', output, exitCode, ending: 'exited', ...ofSandbox },
    ...(exitCode !== 0 && { status: 'error' }),
  };
}
