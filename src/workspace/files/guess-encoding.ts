// What bytes without a BOM say of their own encoding, and whether that is enough to write new characters by.
export const SAMPLE_BYTES = 8000;
export const WESTERN = 'windows-1252';
const SEARCHED_BYTES = 2 ** 20;
const LEAD_IN_BYTES = 80;
const FEW_ACCENTS = 8;
/** Below this many bytes outside ASCII, chardet's best guess is often wrong. */
const ENOUGH_BYTES = 40;
const CLEAR_LEAD = 1.3;
/** One sign, or the accents of a word that has plain letters too. */
const WESTERN_RUN =
  /^[^\p{ASCII}]$|^[A-Za-z][^\p{ASCII}]{1,3}$|^[^\p{ASCII}]{1,3}[A-Za-z]$|^[A-Za-z][^\p{ASCII}]{1,3}[A-Za-z]$/u;
const NOT_WESTERN = /[^\p{ASCII}À-ÿŒœ“”„‘’–—…•€£§°©®™«»¡¿ªº²µ\u00a0\ufffd]|[A-Za-z][„“”][A-Za-z]/u;
const ONE_SCRIPT = /^(?:[¡-ž]+|[Ά-ώ]+|[Ѐ-џ]+|\p{sc=Armenian}+|\p{sc=Hebrew}+|\p{sc=Arabic}+)$/u;

export interface Guess {
  name: string;
  isSure: boolean;
}

/** The lines that are not ASCII, as only they say anything of the encoding. */
function sampleOf(bytes: Buffer): Buffer {
  const from = Math.max(bytes.findIndex((byte) => byte > 0x7f) - LEAD_IN_BYTES, 0);
  const lines = bytes.toString('latin1', from, from + SEARCHED_BYTES).split('\n');
  return Buffer.from(
    lines
      .filter((line) => /[\x80-\xff]/.test(line))
      .join('\n')
      .slice(0, SAMPLE_BYTES),
    'latin1',
  );
}

function looksWestern(text: string): boolean {
  const runs = text.match(/[A-Za-z]?\P{ASCII}+[A-Za-z]?/gu) ?? [];
  const isQuoted = (run: string): boolean => /^[^\p{L}]+$/u.test(run) && run.length <= 2 && !run.includes('\ufffd');
  return !NOT_WESTERN.test(text) && runs.every((run) => WESTERN_RUN.test(run) || isQuoted(run));
}

/** For valid UTF-8, which a few characters of another encoding can be by chance. */
export function isClearlyUtf8(bytes: Buffer): boolean {
  const text = sampleOf(bytes).toString();
  const count = text.match(/\P{ASCII}/gu)?.length ?? 0;
  return count > FEW_ACCENTS || /[\u0800-\uffff]/.test(text) || (count > 0 && looksWestern(text));
}

/** For valid UTF-8. A short Chinese or Korean word often is that by chance, and then reads as a jumble of scripts. */
export function isUtf8ByChance(bytes: Buffer): boolean {
  let outsideAscii = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte > 0x7f && (byte < 0xa1 || byte > 0xdf || ++outsideAscii > 2 * FEW_ACCENTS)) return false;
  }
  return (bytes.toString().match(/\P{ASCII}{2,}/gu) ?? []).some((run) => !ONE_SCRIPT.test(run));
}

/** For bytes that are not valid UTF-8. Left to chardet, a stray byte or a few accents get an arbitrary answer. */
export async function guessEncoding(bytes: Buffer): Promise<Guess> {
  const sample = sampleOf(bytes);
  const asUtf8 = sample.toString().match(/\P{ASCII}/gu) ?? [];
  const strays = asUtf8.filter((char) => char === '\ufffd').length;
  if (strays * 2 <= asUtf8.length) {
    return { name: 'UTF-8', isSure: asUtf8.length > strays * FEW_ACCENTS || looksWestern(sample.toString()) };
  }
  const [{ default: iconv }, runs] = [
    await import('iconv-lite'),
    sample.toString('latin1').match(/[\x80-\xff]+/g) ?? [],
  ];
  const western = { name: WESTERN, isSure: looksWestern(iconv.decode(sample, WESTERN)) };
  if (runs.length <= FEW_ACCENTS && runs.every(({ length }) => length <= 2)) return western;

  const { default: chardet } = await import('chardet');
  const [best, ...others] = chardet.analyse(sample).filter(({ name }) => !name.startsWith('UTF-'));
  // chardet answers ASCII when it has no guess. The web's standard reads ISO-8859-1 as Windows-1252.
  if (!best || ['ASCII', 'ISO-8859-1', WESTERN].includes(best.name) || !iconv.encodingExists(best.name)) return western;
  const leads = best.confidence >= CLEAR_LEAD * (others[0]?.confidence ?? 0);
  // These have a Windows twin that differs in a few letters.
  const hasTwin = /^ISO-8859-[2678]$/.test(best.name);
  return { name: best.name, isSure: leads && !hasTwin && runs.join('').length >= ENOUGH_BYTES };
}

/** For bytes with a NUL. Text has no control characters, and in the right byte order much of it is ASCII. */
export function guessUtf16(bytes: Buffer): string | undefined {
  const sample = Buffer.from(bytes.subarray(0, Math.min(SAMPLE_BYTES, bytes.length - (bytes.length % 2))));
  const isText = (text: string): boolean =>
    !/(?![\t\n\f\r])[\p{Cc}\p{Cs}\p{Cn}]/u.test(text.replace(/[\ud800-\udbff]$/, '')) &&
    text.replace(/[^\p{ASCII}]/gu, '').length >= Math.max(2, text.length / 10);
  if (isText(sample.toString('utf16le'))) return 'UTF-16LE';
  return isText(sample.swap16().toString('utf16le')) ? 'UTF-16BE' : undefined;
}
