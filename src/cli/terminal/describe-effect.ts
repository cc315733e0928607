import { structuredPatch } from 'diff';
import { DIFF_EFFORT } from '../../changes/file-diff.js';
import { exactJson } from '../../models/exact-json.js';
import type { Effect, FileChange } from '../../protocol/effects.js';
import { oneLine, visibleText } from '../../protocol/visible-text.js';
import { displayPath } from '../../workspace/paths.js';
import { inertText } from '../stdio.js';

const COLOURS: Record<string, number> = { '+': 32, '-': 31, '@': 36 };

/** All that a call would do. Nothing is left out, and each of the model's lines has a margin, so none can pass for ours. */
export function describeEffect(effect: Effect, root: string, colour: boolean): string {
  const shown = (path: string): string => oneLine(displayPath([root], path));
  switch (effect.kind) {
    case 'read':
      return `Read ${shown(effect.path)}, and send it to the model`;
    case 'write': {
      const lines = diffLines(effect).map((line) => paint(visibleText(line), colour));
      const { path, before, after, movedFrom } = effect;
      const verb = after === null ? 'Delete' : before === null ? 'Create' : 'Change';
      const title = `${movedFrom ? `Move ${shown(movedFrom)} to` : verb} ${shown(path)}`;
      return lines.length > 0 ? `${title}\n${quote(lines.join('\n'))}` : title;
    }
    case 'command': {
      const count = effect.command.split('\n').length;
      // After the command, where a long one cannot push it off the screen.
      const size = count > 1 ? `\nThe command has ${count} lines.` : '';
      const leaves = effect.outsideSandbox
        ? `\nIt would run outside the sandbox: ${oneLine(effect.outsideSandbox)}`
        : '';
      return `Run in ${oneLine(effect.directory)}\n${quote(visibleText(effect.command))}${size}${leaves}`;
    }
    case 'fetch':
      return `Fetch\n${quote(visibleText(effect.url))}`;
    case 'external':
      return `Call ${oneLine(effect.tool)}\n${quote(visibleText(exactJson(effect.input, 2)))}`;
    case 'plan':
      return `The plan\n${quote(inertText(effect.plan))}`;
    case 'questions':
      return 'Deckhand asks';
  }
}

export function quote(text: string): string {
  return `│ ${text.replaceAll('\n', '\n│ ')}`;
}

function diffLines({ before, after }: FileChange): string[] {
  const texts = [before ?? '', after ?? ''];
  // Where every line ends in CRLF, a mark on each would only hide the rest.
  const crlf = texts.every((text) => !/(?<!\r)\n/.test(text));
  const [old = '', fresh = ''] = crlf ? texts.map((text) => text.replaceAll('\r\n', '\n')) : texts;
  const patch = old && structuredPatch('', '', old, fresh, '', '', { context: 3, ...DIFF_EFFORT });
  if (patch) return patch.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]);
  return [...signed('-', old), ...signed('+', fresh)];
}

function signed(sign: string, text: string): string[] {
  const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n');
  return lines.map((line) => sign + line);
}

function paint(line: string, colour: boolean): string {
  const code = colour && COLOURS[line.charAt(0)];
  return code ? `\x1b[${code}m${line}\x1b[0m` : line;
}
