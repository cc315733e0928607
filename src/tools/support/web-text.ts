// Loaded on first use, with its libraries.

import sniffEncoding from 'html-encoding-sniffer';
import iconv from 'iconv-lite';
import type { Download } from './web-download.js';
import { markdownOf } from './web-markdown.js';

const MENUS_NOTE = '[Menus are left out. format=html has them.]';

/** HTML becomes Markdown, unless its source is wanted. Other text stays as it is. */
export async function textOf(
  { url, contentType, bytes }: Download,
  wantsHtml: boolean,
  stop: AbortSignal,
): Promise<string> {
  const isHtml = contentType
    ? /^(?:text\/html|application\/xhtml)/i.test(contentType)
    : /^\s*<(?:!doctype html|html)/i.test(bytes.toString('latin1', 0, 200));
  const options = {
    transportLayerEncodingLabel: /charset\s*=\s*"?([\w.:-]+)/i.exec(contentType)?.[1],
    defaultEncoding: 'UTF-8',
    // Only HTML is searched for a <meta charset>.
    xml: !isHtml,
  };
  const text = iconv.decode(bytes, sniffEncoding(bytes, options));
  if (text.includes('\0')) throw new Error(`Could not read ${url}: it is binary, not text.`);
  if (!isHtml || wantsHtml) return text;
  const markdown = await markdownOf(text, baseOf(text, url), stop);
  return markdown.trim() && /<nav[\s>]/i.test(text) ? `${MENUS_NOTE}\n${markdown}` : markdown;
}

/** Where a page's relative links start. The library does not heed `<base>`. */
function baseOf(html: string, url: URL): URL {
  const base = /<base\s[^<>]*?\bhref\s*=\s*["']?([^\s"'<>]+)/i.exec(html)?.[1];
  return URL.parse(base ?? '', url.href) ?? url;
}
