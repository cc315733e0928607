import type { Image } from '../../protocol/entries.js';

/** In base64 this is 5 MB, the smallest of the providers' limits. */
export const MAX_IMAGE_MB = 3.75;

const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^\x89PNG/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

export function isImagePath(path: string): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(path);
}

/** The type comes from the bytes: a mislabelled image in the history would fail every later request. */
export function imageOf(bytes: Buffer): Image | undefined {
  const start = bytes.toString('latin1', 0, 12);
  const mediaType = Object.keys(SIGNATURES).find((type) => SIGNATURES[type]?.test(start));
  const fits = bytes.length <= MAX_IMAGE_MB * 2 ** 20;
  return mediaType && fits ? { mediaType, data: bytes.toString('base64') } : undefined;
}
