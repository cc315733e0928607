const FENCE = /^\s*(?:(?:[-*+>]|\d+[.)])\s+)*(`{3,}|~{3,})(.*)$/s;
const KEPT_CHARS = 2000;

/** Follows streamed Markdown, to tell what kind of place its end is. */
export class MarkdownPlace {
  /** The last one that was not blank. */
  lineBefore = '';
  #line = '';
  #hasWords = false;
  #fence = '';

  /** The line so far, or the end of a very long one. */
  get line(): string {
    return this.#line.slice(-KEPT_CHARS);
  }

  /** In a fence, a code span, an indented block or a quotation. */
  get isQuoted(): boolean {
    const { line } = this;
    if (this.#fence || /^( {4}|\t|\s*>)/.test(line) || FENCE.test(line)) return true;
    return line.replace(/(`+)[^`]+\1/g, '').includes('`');
  }

  get isFenced(): boolean {
    return this.#fence !== '';
  }

  get startsLine(): boolean {
    return !this.#hasWords;
  }

  get startsSentence(): boolean {
    return this.startsLine || /(?<!\b(e\.g|i\.e))[.!?。！] ?$/.test(this.line.slice(-8));
  }

  /** The last line that has any words. */
  get lead(): string {
    return (this.startsLine ? this.lineBefore : this.line).trim();
  }

  pass(text: string): void {
    let from = 0;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', from)) {
      this.#endLine((this.#line + text.slice(from, end)).slice(-KEPT_CHARS));
      this.#line = '';
      this.#hasWords = false;
      from = end + 1;
    }
    this.#line += text.slice(from);
    this.#hasWords ||= text.slice(from).trim() !== '';
    // Cutting copies the line, which is too dear for each piece of a stream.
    if (this.#line.length > 2 * KEPT_CHARS) this.#line = this.line;
  }

  #endLine(line: string): void {
    if (line.trim() !== '') this.lineBefore = line;
    const [, marks, after = ''] = FENCE.exec(line) ?? [];
    if (this.#fence) {
      if (marks?.startsWith(this.#fence) && after.trim() === '') this.#fence = '';
    } else if (marks && !after.includes(marks)) this.#fence = marks;
    // Models also open a fence at the end of a sentence.
    else if (!marks && /^[^`]*```\w*\s*$/.test(line)) this.#fence = '```';
  }
}
