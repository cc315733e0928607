/** The source of a pattern that matches this very text. Node 20 has no `RegExp.escape`. */
export function literalSource(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
