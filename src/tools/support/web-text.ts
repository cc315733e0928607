// Loaded on first use, with its libraries.
import { htmlToMarkdown } from '@mdream/js';
import sniffEncoding from 'html-encoding-sniffer';
import iconv from 'iconv-lite';
import type { Download } from './web-download.js';

const NOT_CONTENT = ['nav', 'svg', 'template', 'img[src^="data:"]'];
const CLEANING = { emptyLinks: true, emptyLinkText: true, emptyImages: true, selfLinkHeadings: true };

/** HTML becomes Markdown, unless its source is wanted. Other text stays as it is. */
export function textOf({ url, contentType, bytes }: Download, wantsHtml: boolean): string {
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
  // Not the library's streaming form, which can repeat the end of a page.
  const origin = baseOf(text, url).href;
  return htmlToMarkdown(text, { origin, clean: CLEANING, plugins: { filter: { exclude: NOT_CONTENT } } });
}

/** Where a page's relative links start. The library does not heed `<base>`. */
function baseOf(html: string, url: URL): URL {
  const base = /<base\s[^<>]*?\bhref\s*=\s*["']?([^\s"'<>]+)/i.exec(html)?.[1];
  return URL.parse(base ?? '', url.href) ?? url;
}
