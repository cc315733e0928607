import * as z from 'zod';
import { clipLine } from '../workspace/cut-text.js';
import { excerptOf } from '../workspace/files/excerpt.js';
import { hasCode } from '../workspace/files/file-errors.js';
import type { Excerpt, LineRange } from '../workspace/files/files.js';
import { isImagePath } from '../workspace/files/image.js';
import { displayPath, resolvePath } from '../workspace/paths.js';
import { isNotebookPath, notebookView } from './editing/notebook.js';
import { harmlessAs } from './other-arguments.js';
import { pathAdvice } from './support/missing-file.js';
import { defineTool, type PrepareContext } from './tool.js';

const MAX_LINES = 2000;
const MAX_CHARS = 40_000;
/** A line too long for one read is minified code or data, and its start is enough to tell which. */
const CLIPPED_LINE_CHARS = 2000;

export const readFileTool = defineTool({
  name: 'read_file',
  description: 'Read a text file or image. A long one comes in parts.',
  kind: 'read',
  aliases: ['Read', 'ReadFile', 'ReadFileTool', 'ReadTool'],
  family: 'Read',
  pathArgument: 'file_path',
  label: { icon: 'file', verb: 'Read', argument: 'file_path', readQuestion: 'Let Deckhand read this file?' },
  schema: z.object({
    file_path: z.string().describe('Relative to the working directory'),
    offset: z.number().optional().describe('Lines to skip'),
    limit: z.number().optional().describe('Most lines to read'),
  }),
  otherArguments: { max_lines: 'limit', pages: harmlessAs('') },
  async prepare({ file_path, offset = 0, limit }, context) {
    if (!Number.isInteger(offset) || offset < 0) throw new Error('offset must be a whole number, 0 or more.');
    // Models send 0 or -1 for "no limit".
    const lines = limit === undefined || limit < 1 ? MAX_LINES : Math.min(Math.floor(limit), MAX_LINES);
    const path = await resolvePath(context.workspace, file_path);
    return {
      subject: displayPath(context.workspace.folders, path),
      effects: [{ kind: 'read', path }],
      async run({ signal }) {
        const image = isImagePath(path) && (await context.workspace.files.readImage(path));
        if (image) return { text: '[Image]', images: [image], detail: { kind: 'summary', summary: 'Image', path } };
        const range = { offset, limit: lines, maxChars: MAX_CHARS };
        const excerpt = await read(path, range, context, signal).catch(async (error: Error) => {
          const advice = hasCode(error.cause ?? error, 'ENOENT') && (await pathAdvice(file_path, context));
          throw advice ? new Error(`${file_path} does not exist. ${advice}`) : error;
        });
        return { text: present(excerpt), detail: { kind: 'summary', summary: summarize(excerpt), path } };
      },
    };
  },
});

async function read(
  path: string,
  range: LineRange,
  { workspace: { files }, seen }: PrepareContext,
  signal: AbortSignal,
): Promise<Excerpt> {
  const json = isNotebookPath(path) ? await files.read(path) : null;
  const view = json === null ? undefined : notebookView(json);
  if (json !== null && view !== undefined) {
    const excerpt = excerptOf(view, range);
    if (excerpt.offset === 0 && excerpt.ending === 'end') seen.recordWhole(path, json);
    return excerpt;
  }
  const excerpt = await files.readLines(path, range, signal);
  if (excerpt.ending !== 'clipped') seen.recordExcerpt(path, excerpt);
  return excerpt;
}

/** Lines come bare: numbers would cost tokens on each, and small models copy them into their edits. */
function present({ offset, lines, ending }: Excerpt): string {
  const next = offset + lines.length;
  if (lines.length === 0) return offset === 0 ? '[The file is empty.]' : `[The file ends at line ${offset}.]`;
  const text = lines.join('\n');
  if (ending === 'clipped') {
    const advice = `See the rest of it with a shell command, or go on with offset=${next}.`;
    return `${clipLine(text, CLIPPED_LINE_CHARS)}\n[Line ${next} is over ${MAX_CHARS} characters. ${advice}]`;
  }
  if (ending === 'more') return `${text}\n[Lines ${offset + 1}-${next}. For more, use offset=${next}.]`;
  return text.trim() === '' ? `${text}\n[Only blank lines.]` : text;
}

function summarize({ offset, lines, ending }: Excerpt): string {
  if (lines.length > 0 && (offset > 0 || ending !== 'end')) return `Lines ${offset + 1}-${offset + lines.length}`;
  return lines.length === 1 ? '1 line' : `${lines.length} lines`;
}
