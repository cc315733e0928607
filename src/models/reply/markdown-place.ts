const FENCE = /^\s*(?:(?:[-*+>]|\d+[.)])\s+)*(`{3,}|~{3,})(.*)$/s;
const KEPT_CHARS = 2000;

/** Follows streamed Markdown, to tell what kind of place its end is. */
export class MarkdownPlace {
  /** The line so far, or the end of a very long one. */
  line = '';
  /** The last one that was not blank. */
  lineBefore = '';
  #fence = '';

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
    return this.line.trim() === '';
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
      this.#endLine((this.line + text.slice(from, end)).slice(-KEPT_CHARS));
      this.line = '';
      from = end + 1;
    }
    this.line = (this.line + text.slice(from)).slice(-KEPT_CHARS);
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
