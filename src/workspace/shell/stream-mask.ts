/** The values to keep out of a command's output. They are asked for anew each time, as more may become known. */
export interface Masking {
  values(): readonly string[];
  mask(text: string): string;
}

/** Masks text that arrives in pieces, before it is cut or saved, so that no part of a value shows. */
export class StreamMask {
  private held = '';

  constructor(private readonly masking: Masking | undefined) {}

  /** Keeps back an end that the next piece could make into a value. */
  pass(piece: string): string {
    if (!this.masking) return piece;
    const text = this.masking.mask(this.held + piece);
    const cut = this.masking.values().reduce((first, value) => Math.min(first, openEndOf(text, value)), text.length);
    this.held = text.slice(cut);
    return text.slice(0, cut);
  }

  /** What was kept back, once no more can come. */
  end(): string {
    const { held } = this;
    this.held = '';
    return held;
  }
}

/** Where the longest end of `text` that begins `value` starts. */
function openEndOf(text: string, value: string): number {
  const first = value.charAt(0);
  let at = text.indexOf(first, text.length - value.length + 1);
  while (at >= 0 && !value.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}
