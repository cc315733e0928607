/** The values to keep out of a command's output. They are asked for anew each time, as more may become known. */
export interface Masking {
  values(): readonly string[];
  /** Where a secret of several lines starts that has not ended yet. */
  openAt(text: string): number | undefined;
  mask(text: string): string;
}

/** So few characters give nothing away, and much ordinary output ends in the first letter of some value. */
const HARMLESS_CHARS = 3;

/** Masks text that arrives in pieces, before it is cut or saved, so that no part of a value shows. */
export class StreamMask {
  private held = '';
  /** The start of `held` that was let out early. */
  private shown = '';

  constructor(private readonly masking: Masking | undefined) {}

  /** Keeps back an end that the next piece could make into a value. */
  pass(piece: string): string {
    const text = this.held + piece;
    const values = this.masking?.values() ?? [];
    const open = this.masking?.openAt(text) ?? text.length;
    let cut = values.reduce((first, value) => Math.min(first, openEndOf(text, value)), open);
    for (const value of values) {
      const across = text.indexOf(value, cut - value.length + 1);
      if (across >= 0 && across < cut) cut = across;
    }
    this.held = text.slice(cut);
    return this.release(text.slice(0, cut));
  }

  /** What was kept back, as far as it is safe while more may come. */
  pause(): string {
    if (this.held.length > HARMLESS_CHARS) return '';
    const fresh = this.held.slice(this.shown.length);
    this.shown = this.held;
    return fresh;
  }

  /** What was kept back, once no more can come. */
  end(): string {
    const { held } = this;
    this.held = '';
    return this.release(held);
  }

  private release(text: string): string {
    const masked = this.masking?.mask(text) ?? text;
    const repeated = this.shown.slice(0, text.length);
    this.shown = this.shown.slice(text.length);
    return masked.startsWith(repeated) ? masked.slice(repeated.length) : masked;
  }
}

/** Where the longest end of `text` that begins `value` starts. */
function openEndOf(text: string, value: string): number {
  const first = value.charAt(0);
  let at = text.indexOf(first, text.length - value.length + 1);
  while (at >= 0 && !value.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}
