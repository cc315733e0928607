import * as z from 'zod';
import { parseJson } from '../models/json.js';
import type { Image } from '../protocol/entries.js';
import type { ToolOutput } from '../tools/tool.js';
import { headOf, tailOf } from '../workspace/cut-text.js';
import { imageOf } from '../workspace/files/image.js';

const HEAD_CHARS = 24_000;
const TAIL_CHARS = 6000;
const MAX_IMAGES = 8;

const field = z.string().optional().catch(undefined);
const fields = { text: field, data: field, blob: field, mimeType: field, uri: field, name: field, description: field };
const blockSchema = z.object({ type: field, ...fields, resource: z.object(fields).optional() }).catch({});
const resultSchema = z.object({
  content: z.array(blockSchema).catch([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().catch(false),
});

/** A server's answer as bounded text and the images that a model can take. */
export function outputOf(answer: unknown): ToolOutput {
  const { content, structuredContent, isError } = resultSchema.parse(answer);
  const images: Image[] = [];
  const parts = content.map((block) => {
    const { text, data, blob, mimeType, uri, name, description } = block.resource ?? block;
    if (block.type === 'resource_link') return `[Resource ${[uri, name, description].filter(Boolean).join(', ')}]`;
    if (text !== undefined) return uri ? `[Resource ${uri}]\n${text}` : text;
    const bytes = Buffer.from(data ?? blob ?? '', 'base64');
    const label = [uri, mimeType ?? block.type ?? 'unknown content'].filter(Boolean).join(', ');
    if (uri && mimeType?.startsWith('text/')) return `[Resource ${uri}]\n${bytes}`;
    const image = imageOf(bytes);
    if (!image || images.length === MAX_IMAGES) return `[Left out: ${label}, ${bytes.length} bytes]`;
    return `[Image ${images.push(image)}]`;
  });
  // A server is meant to repeat its structured content as text, which would then be paid for twice.
  if (structuredContent != null && !content.some(({ text = '' }) => parseJson(text) instanceof Object)) {
    const json = JSON.stringify(structuredContent);
    const values = Object.values(structuredContent);
    if (values.length !== 1 || !parts.includes(String(values[0]))) parts.push(json);
  }
  return {
    text: bounded(parts.join('\n')).toWellFormed() || '(no output)',
    ...(images.length > 0 && { images }),
    ...(isError && { status: 'error' }),
  };
}

function bounded(text: string): string {
  if (text.length <= HEAD_CHARS + TAIL_CHARS) return text;
  const head = headOf(text, HEAD_CHARS);
  const tail = tailOf(text, TAIL_CHARS);
  return `${head}\n[${text.length - head.length - tail.length} characters left out. Ask the tool for less.]\n${tail}`;
}
