import * as vscode from 'vscode';

const KEPT_CHARS = 64_000;

/** Gives the last `TerminalCommand`. It is how the stub hands that to the code that loads later. */
export const LAST_TERMINAL_COMMAND = 'deckhand._lastTerminalCommand';

export interface TerminalCommand {
  line: string;
  /** The end of the output, with its escape codes. */
  output: string;
  cut: boolean;
  ended: boolean;
  exitCode?: number | undefined;
}

/** A command's output can be had only by reading it from its start. It is kept in memory alone. */
export function tapTerminals(): vscode.Disposable {
  let last: { execution: vscode.TerminalShellExecution; command: TerminalCommand } | undefined;
  return vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution(async ({ execution }) => {
      const command: TerminalCommand = { line: execution.commandLine.value, output: '', cut: false, ended: false };
      if (command.line.trim() === '') return;
      last = { execution, command };
      for await (const data of execution.read()) {
        command.output += data;
        if (command.output.length > 2 * KEPT_CHARS) {
          Object.assign(command, { output: command.output.slice(-KEPT_CHARS), cut: true });
        }
      }
    }),
    vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) => {
      if (last?.execution !== execution) return;
      // At the start, the line may only have been read off the screen.
      Object.assign(last.command, { line: execution.commandLine.value || last.command.line, ended: true, exitCode });
    }),
    vscode.commands.registerCommand(LAST_TERMINAL_COMMAND, () => last?.command),
  );
}
