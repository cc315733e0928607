import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { parseJson } from '../../models/json.js';
import type { FileChange } from '../../protocol/effects.js';
import { clipLine } from '../../workspace/cut-text.js';
import { type Replaced, type Replacement, replaceText } from './replace-text.js';

const MAX_OUTPUT_CHARS = 400;
const MAX_CELLS = 20_000;

// The parts of nbformat 4 that the model is shown.
const textSchema = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(''))]);
const outputSchema = z.object({
  text: textSchema.optional(),
  data: z.looseObject({ 'text/plain': textSchema.optional() }).optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
});
const cellSchema = z.object({ cell_type: z.string(), source: textSchema, outputs: z.array(outputSchema).catch([]) });
const notebookSchema = z.object({ cells: z.array(cellSchema) });
const unreadSchema = z.object({ cells: z.array(z.unknown()) });
/** Without these keys Jupyter cannot read the file. */
const metadata = z.looseObject({});
const openableSchema = z.object({ nbformat: z.number(), metadata, cells: z.array(z.object({ metadata })) });

type Cell = z.infer<typeof cellSchema>;

export function isNotebookPath(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

function cellsOf(json: string): Cell[] | undefined {
  const notebook = parseJson(json);
  if ((unreadSchema.safeParse(notebook).data?.cells.length ?? 0) > MAX_CELLS) {
    throw new Error(`This notebook is over the limit of ${MAX_CELLS} cells. Use a shell command.`);
  }
  return notebookSchema.safeParse(notebook).data?.cells;
}

/** Refuses a write that would leave a notebook that cannot be opened. One that is broken may be mended in steps. */
export function checkNotebook({ path, before, after }: FileChange): void {
  if (!isNotebookPath(path) || after === null) return;
  const loses = (holds: (json: string) => unknown): boolean => !holds(after) && (!before || Boolean(holds(before)));
  if (!loses(cellsOf) && !loses(opensInJupyter)) return;
  throw new Error(
    'Nothing was changed: a notebook must be valid JSON with nbformat, metadata and cells, each with cell_type, metadata and source.',
  );
}

function opensInJupyter(json: string): boolean {
  return openableSchema.safeParse(parseJson(json)).success;
}

/** The cells as plain text, with the start of their output. Undefined if this is no notebook. */
export function notebookView(json: string): string | undefined {
  const cells = cellsOf(json);
  if (!cells?.length) return undefined;
  return cells
    .map((cell, index) => {
      const output = clipLine(stripVTControlCharacters(outputOf(cell)), MAX_OUTPUT_CHARS);
      return `[Cell ${index + 1}: ${cell.cell_type}]\n${cell.source}${output && `\n[Output]\n${output}`}`;
    })
    .join('\n');
}

function outputOf({ outputs }: Cell): string {
  return outputs
    .map(({ text, data = {}, ename, evalue }) => {
      if (ename !== undefined) return `${ename}: ${evalue}`;
      return (text ?? data['text/plain'] ?? `(${Object.keys(data).join(', ')})`).trimEnd();
    })
    .join('\n');
}

/** Changes the sources of cells and no other byte of the JSON. Undefined if the model is shown the JSON itself. */
export async function editNotebook(json: string, change: Replacement): Promise<Replaced | undefined> {
  const cells = cellsOf(json);
  if (!cells?.length) return undefined;
  // The sources are matched as one text, so a match must be unique in the notebook. No edit can name the divider.
  const divider = `\n[Next cell ${randomUUID().slice(0, 8)}]\n`;
  const { text, count } = replaceText(cells.map((cell) => cell.source).join(divider), change);
  const sources = text.split(divider);
  if (sources.length !== cells.length) throw new Error('Nothing was changed: old_string must lie within one cell.');

  let [edited, position] = ['', 0];
  for (const [index, { start, end }] of await sourceRanges(json)) {
    const source = sources[index];
    if (source === undefined || source === cells[index]?.source) continue;
    edited += json.slice(position, start) + formatSource(source, json.slice(start, end));
    position = end;
  }
  return { text: edited + json.slice(position), count };
}

/** Where each cell's source lies in the JSON. No tree is built, as outputs can hold millions of values. */
async function sourceRanges(json: string): Promise<Map<number, { start: number; end: number }>> {
  const { visit } = await import('jsonc-parser');
  const ranges = new Map<number, { start: number; end: number }>();
  let open: { start: number; end: number } | undefined;
  const begin = (start: number, length: number, [key, index, field, ...deeper]: (string | number)[]): typeof open => {
    if (key !== 'cells' || typeof index !== 'number' || field !== 'source' || deeper.length > 0) return undefined;
    const range = { start, end: start + length };
    ranges.set(index, range);
    return range;
  };
  visit(json, {
    onLiteralValue: (_value, offset, length, _line, _column, path) => void begin(offset, length, path()),
    onArrayBegin(offset, length, _line, _column, path) {
      open = begin(offset, length, path());
    },
    onArrayEnd(offset, length) {
      if (open) open.end = offset + length;
      open = undefined;
    },
  });
  return ranges;
}

/** A cell's source as JSON, laid out like the one that it replaces. */
function formatSource(source: string, previous: string): string {
  if (previous.startsWith('"')) return JSON.stringify(source);
  const lines = source.match(/[^\n]*\n|[^\n]+/g)?.map((line) => JSON.stringify(line));
  if (!lines) return '[]';
  const opening = previous.slice(1, previous.search(/["\]]/));
  const closing = previous.slice(previous.slice(0, -1).trimEnd().length);
  return `[${opening}${lines.join(`,${opening}`)}${closing}`;
}
