import * as z from 'zod';
import { clipLine, headOf } from '../workspace/cut-text.js';
import { download } from './support/web-download.js';
import { defineTool, type ToolOutput } from './tool.js';

const PART_CHARS = 20_000;

export const webFetchTool = defineTool({
  name: 'web_fetch',
  description: 'Get a web page as Markdown. A long one comes in parts.',
  kind: 'read',
  aliases: ['WebFetch', 'WebFetchTool'],
  family: 'WebFetch',
  label: { icon: 'globe', verb: 'Fetch', argument: 'url', subjectAs: 'address' },
  schema: z.object({
    url: z.string(),
    offset: z.number().int().min(0).optional(),
    format: z.enum(['auto', 'markdown', 'html', 'text']).optional(),
    prompt: z.string().optional(),
  }),
  // Models that know Qwen's tool send a `prompt`. No second model reads the page, so it is not worth offering.
  parameters: {
    type: 'object',
    properties: {
      url: { type: 'string' },
      offset: { type: 'number' },
      format: { type: 'string', enum: ['markdown', 'html'] },
    },
    required: ['url'],
  },
  otherArguments: { uri: 'url', start_index: 'offset' },
  async prepare({ url: written, offset = 0, format }, { workspace }) {
    const url = addressOf(written);
    return {
      subject: url.href,
      effects: [{ kind: 'fetch', url: url.href }],
      async run({ signal }) {
        const page = await download(url, format === 'html', signal, workspace.shell.env);
        if ('movedTo' in page) {
          const text = `Redirected to another site, and not followed. To go on, call web_fetch with ${page.movedTo}`;
          return { text, detail: { kind: 'summary', summary: `Redirects to ${page.movedTo.host}` } };
        }
        const { textOf } = await import('./support/web-text.js');
        if (!page.failure) return partOf(await textOf(page, format === 'html', signal), offset);
        return {
          text: `${page.failure}\n${clipLine(await textOf(page, false, signal), 1000)}`.trim().toWellFormed(),
          status: 'error',
        };
      },
    };
  },
});

function addressOf(written: string): URL {
  const url = URL.parse(written);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error('url must be a whole http:// or https:// address.');
  // Such an address also reads as if it led to the host before the @.
  if (url.username || url.password) throw new Error('url must not hold a user name or password.');
  url.hash = '';
  return url;
}

function partOf(text: string, offset: number): ToolOutput {
  if (text.trim() === '')
    return { text: '[The page has no text. It may need JavaScript, which is not run. format=html gives its source.]' };
  if (offset >= text.length) return { text: `[The page ends at offset ${text.length}.]` };
  const part = headOf(text.slice(offset), PART_CHARS);
  const end = offset + part.length;
  const more = end < text.length ? `\n[${text.length - end} more characters. For them, use offset=${end}.]` : '';
  const summary =
    part.length === text.length ? `${end} characters` : `Characters ${offset + 1}-${end} of ${text.length}`;
  return { text: part.toWellFormed() + more, detail: { kind: 'summary', summary } };
}
