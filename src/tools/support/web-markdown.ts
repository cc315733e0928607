// Some pages take the converter minutes and gigabytes. In a thread of its own it can be ended, and holds up no editor.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { htmlToMarkdown } from '@mdream/js';
import { CONVERTER_PATH } from './web-converter-file.js';

const TIME_LIMIT_MS = 20_000;
const MEMORY_LIMIT_MB = 512;
const MAX_MARKDOWN_CHARS = 20_000_000;
const NOT_CONTENT = ['nav', 'svg', 'template', 'img[src^="data:"]'];
const CLEANING = { emptyLinks: true, emptyLinkText: true, emptyImages: true, selfLinkHeadings: true };
// Not the library's streaming form, which can repeat the end of a page.
const SCRIPT = `const { parentPort, workerData: { path, html, options } } = require('node:worker_threads');
const markdown = require(path).htmlToMarkdown(html, options);
if (markdown.length > ${MAX_MARKDOWN_CHARS}) throw new Error('it grows too long');
parentPort.postMessage(markdown);`;

/** `base` is where the page's relative links start. */
export async function markdownOf(html: string, base: URL, stop: AbortSignal): Promise<string> {
  stop.throwIfAborted();
  const options: Parameters<typeof htmlToMarkdown>[1] = {
    origin: base.href,
    clean: CLEANING,
    plugins: { filter: { exclude: NOT_CONTENT } },
  };
  const worker = new Worker(SCRIPT, {
    eval: true,
    execArgv: [],
    workerData: { path: CONVERTER_PATH, html, options },
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_LIMIT_MB, codeRangeSizeMb: 32 },
  });
  const timer = setTimeout(
    () => worker.emit('error', new Error(`it took over ${TIME_LIMIT_MS / 1000} s`)),
    TIME_LIMIT_MS,
  );
  try {
    const [markdown] = await once(worker, 'message', { signal: stop });
    return markdown;
  } catch (error) {
    stop.throwIfAborted();
    throw new Error(`The page could not be made Markdown: ${(error as Error).message}. format=html gives its source.`);
  } finally {
    clearTimeout(timer);
    void worker.on('error', () => {}).terminate();
  }
}
