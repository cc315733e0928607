import { headOf, tailOf } from '../../../workspace/cut-text.js';
import { isSecretsFile } from '../../../workspace/secret-files.js';
import { TerminalText } from '../../../workspace/shell/terminal-text.js';
import type { TerminalCommand } from '../terminal-tap.js';

const MAX_LINE_CHARS = 2000;
const NO_OUTPUT = '(No output was seen. VS Code can miss that of a command which ends at once.)';

export function describeCommand({ line, output, cut, ended, exitCode }: TerminalCommand, maxChars: number): string {
  let shown = '';
  const terminal = new TerminalText((settled) => {
    shown += settled;
  });
  // The first line of a cut output may begin with half of a secret, which could not be masked.
  terminal.write(cut ? output.replace(/^.*/, '') : output);
  terminal.flush();
  const inDiff = shown.match(/^diff --.*/gm) ?? [];
  const words = [line, ...inDiff].flatMap((text) => text.split(/[\s"'<>|;&=():]+/));
  const end = tailOf(shown.trim(), maxChars);
  const body = words.some(isSecretsFile)
    ? '(The output is not attached: it may show a file that holds secrets.)'
    : `${cut || end !== shown.trim() ? '[Earlier output is left out.]\n' : ''}${end || NO_OUTPUT}`;
  const ending = ended ? (exitCode === undefined ? '' : `[Exit code ${exitCode}.]`) : '[Still running.]';
  return `$ ${headOf(line, MAX_LINE_CHARS)}\n${body}\n${ending}`.trimEnd();
}
