import type { ToolDetail } from '../../protocol/details.js';
import { displayPath } from '../../workspace/paths.js';
import type { RunningCommand } from '../../workspace/shell/running-command.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { ToolOutput } from '../tool.js';

export const LONGEST_WAIT_MS = 600_000;

const SANDBOX_HINT =
  'Sandboxed: no network, no servers of other commands, no secrets files, no writes to .git, tool settings or outside the workspace. If that is the cause, rerun with outside_sandbox.';
/** A pipe can hide the exit code. */
const SOUNDS_BLOCKED =
  /read-only file system|permission denied|not permitted|network is unreachable|could not resolve/i;
const MAX_NAMED_PATHS = 5;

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
  const { id, active, stopped, exitCode, sandboxed } = command;
  const confined = sandboxed && { confined: true };
  const output = command.takeOutput().trimEnd();
  if (!active) shell.release(command);
  const withNotes = (...notes: (string | false)[]): string =>
    [output, ...notes.map((note) => note && `[${note}]`)].filter(Boolean).join('\n') || '[No output. Exit code 0.]';

  if (stopped || exitCode === null) {
    return {
      text: withNotes(stopped ? stopNote : `Running in the background with id ${id}.`),
      detail: { kind: 'command', output, exitCode: null, ending: stopped ? 'stopped' : 'background', ...confined },
    };
  }
  return {
    text: withNotes(
      exitCode !== 0 && `Exit code ${exitCode}.`,
      active && `A process that it started goes on in the background with id ${id}.`,
      sandboxed !== undefined && (exitCode !== 0 || SOUNDS_BLOCKED.test(output)) && SANDBOX_HINT,
    ),
    detail: { kind: 'command', output, exitCode, ending: 'exited', ...confined },
    ...(exitCode !== 0 && { status: 'error' }),
  };
}

/** Tells the user of the guarded names that have appeared since these commands were last looked at. */
export async function tellOfGuarded(
  commands: Iterable<RunningCommand>,
  folders: readonly string[],
  notify: (text: string) => void,
): Promise<void> {
  const appeared = new Set<string>();
  for (const { sandboxed } of commands) {
    for (const path of (await sandboxed?.newlyGuarded()) ?? []) appeared.add(displayPath(folders, path));
  }
  if (appeared.size > 0) notify(guardedNotice([...appeared]));
}

function guardedNotice(paths: string[]): string {
  const more = paths.length > MAX_NAMED_PATHS ? ` and ${paths.length - MAX_NAMED_PATHS} more` : '';
  const named = paths.slice(0, MAX_NAMED_PATHS).join(', ') + more;
  return `New while a confined command ran: ${named}. Such files can run code by themselves, so check any that you did not make.`;
}
