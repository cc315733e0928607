// A change as a unified diff in git's form.
import { unifiedHunks } from '../changes/file-diff.js';
import { looksBinary } from '../workspace/files/encoding.js';
import type { Step } from './three-way.js';
import { sameContent, textOf, type Version } from './versions.js';

/** Lines keep their bytes, so `git apply` takes it. UTF-16 is shown as UTF-8, and a binary file is only named. */
export async function patchOf(path: string, name: string, { from, to }: Step): Promise<Buffer> {
  if (from && to && (from.kind === 'link') !== (to.kind === 'link'))
    return Buffer.concat([
      await patchOf(path, name, { from, to: null }),
      await patchOf(path, name, { from: null, to }),
    ]);
  const [a, b] = [quoted(`a/${name}`), quoted(`b/${name}`)];
  const head = [`diff --git ${a} ${b}`];
  if (!from) head.push(`new file mode ${modeOf(to)}`);
  else if (!to) head.push(`deleted file mode ${modeOf(from)}`);
  else if (from.kind === 'file' && to.kind === 'file' && from.mode !== to.mode)
    head.push(`old mode 100${octal(from.mode)}`, `new mode 100${octal(to.mode)}`);

  const [old, next] = [from ? a : '/dev/null', to ? b : '/dev/null'];
  const [before, after] = [await linesOf(path, from), await linesOf(path, to)];
  const hunks = before === undefined || after === undefined ? '' : unifiedHunks(before, after);
  // A tab ends a name that has a space.
  if (hunks) head.push(...[`--- ${old}`, `+++ ${next}`].map((line) => (line.includes(' ', 4) ? `${line}\t` : line)));
  else if (!sameContent(from, to) && (before !== '' || after !== ''))
    head.push(`Binary files ${old} and ${next} differ`);
  return Buffer.concat([Buffer.from(`${head.join('\n')}\n`), Buffer.from(hunks, 'latin1')]);
}

/** One character for each byte. Undefined if it is no text. */
async function linesOf(path: string, version: Version): Promise<string | undefined> {
  if (version === null) return '';
  if (version.kind === 'link') return Buffer.from(version.target).toString('latin1');
  const text = await textOf(path, version);
  if (text === null || version.kind !== 'file') return undefined;
  return (looksBinary(version.bytes) ? Buffer.from(text) : version.bytes).toString('latin1');
}

function modeOf(version: Version): string {
  if (version?.kind === 'link') return '120000';
  return version?.kind === 'file' && version.mode & 0o100 ? '100755' : '100644';
}

function octal(mode: number): string {
  return mode.toString(8).padStart(3, '0');
}

/** So that no name can pass for further lines of the diff. */
function quoted(name: string): string {
  const escaped = name.replace(/["\\]|\p{Cc}/gu, (char) =>
    Array.from(Buffer.from(char), (byte) => `\\${octal(byte)}`).join(''),
  );
  return escaped === name ? name : `"${escaped}"`;
}
