import * as z from 'zod';
import { exactJson } from '../models/exact-json.js';
import { withoutBom } from '../workspace/files/encoding.js';
import { resolvePath } from '../workspace/paths.js';
import { refuseElision } from './editing/elision.js';
import { prepareEdit } from './editing/prepare-edit.js';
import { rewrite } from './editing/rewrite.js';
import { all, harmless } from './other-arguments.js';
import { defineTool, type PrepareContext } from './tool.js';

const JSON_FILE = /\.(?:json[c5]?|ipynb|webmanifest)$/i;

export const writeFileTool = defineTool({
  name: 'write_file',
  description: 'Create a file, or replace all of one that you have read. To change a part, use edit.',
  kind: 'edit',
  aliases: ['Write', 'WriteFile', 'WriteFileTool', 'WriteTool'],
  family: 'Edit',
  sharesPathRules: true,
  pathArgument: 'file_path',
  label: { icon: 'new-file', verb: 'Write', argument: 'file_path', editsSubject: true },
  schema: z.object({ file_path: z.string().describe('Relative to the working directory'), content: z.string() }),
  otherArguments: { ...all('content', 'contents', 'text', 'file_text'), record_as_artifact: harmless },
  mendArguments: (args, sources) => ({ ...args, content: contentOf(args, sources.get('content')) }),
  async prepare({ file_path, content }, context) {
    const path = await resolvePath(context.workspace, file_path);
    const before = await context.textOf(path);
    if (before === null) return prepareEdit({ kind: 'write', path, before, after: content }, context);
    await refuseUnseen(path, file_path, before, context);
    refuseElision(before, content);
    const after = rewrite(before, withoutBom(content));
    return prepareEdit({ kind: 'write', path, before, after }, context);
  },
});

async function refuseUnseen(
  path: string,
  name: string,
  text: string,
  { seen, workspace }: PrepareContext,
): Promise<void> {
  if (seen.firstUnseenLine(path, text) === undefined) return;
  // What `text` adds to the file is the model's own work, from earlier in this round.
  const offset = seen.firstUnseenLine(path, (await workspace.files.read(path)) ?? '');
  if (offset === undefined) return;
  if (!seen.has(path)) throw new Error(`${name} exists and you have not read it. Read it first, or use edit.`);
  throw new Error(
    offset === 0
      ? `${name} has changed since you read it, or you skipped its start. Read it again, or use edit.`
      : `${name} has lines that you have not read or that have changed. Read it from offset=${offset}, or use edit.`,
  );
}

/** Data in place of a JSON file's text. It is laid out afresh only if that keeps each number and key as written. */
function contentOf({ file_path, content }: Record<string, unknown>, source: string | undefined): unknown {
  if (!source || !/^[[{]/.test(source) || !JSON_FILE.test(String(file_path))) return content;
  const laidOut = exactJson(content, 2);
  return `${laidOut.replace(/\s/g, '') === source.replace(/\s/g, '') ? laidOut : source}\n`;
}
