// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control codes are this file's subject

/** How far up and right a program can still redraw. */
const ROWS = 100;
const COLUMNS = 4096;
/** How much of each end of a chunk tells whether it is binary. */
const SAMPLE_CHARS = 512;

/** Colours, the CR of a CRLF and codes that do nothing. Dropping them first keeps plain text in long runs. */
const INERT = /\x1b\[[\d;:]*m|\r(\n)|[\x00-\x06\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f]+/g;
/** A CSI sequence with its parameters and letter, a string such as a title, another escape, or a lone code. */
const CONTROL =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[\x07\x08\r\x1b]/g;
const UNFINISHED_CONTROL = /\x1b(?:\[[0-?]*[ -/]*|[\]P_^][^\x07\x1b\n]*\x1b?|[ -/]*)$/;

/**
 * Turns a program's output into the text that a terminal would end up showing, in bounded memory. Merely stripping the
 * codes would keep every frame of a progress bar, and a terminal emulator would wrap long lines and expand tabs.
 */
export class TerminalText {
  private rows = [''];
  private row = 0;
  private column = 0;
  private unfinished = '';

  /** `settle` gets, in order, the text that can no longer be redrawn. */
  constructor(private readonly settle: (text: string) => void) {}

  /** What follows the settled text. */
  get screen(): string {
    return this.rows.join('\n');
  }

  write(chunk: string): void {
    const whole = this.unfinished + chunk;
    if (isBinary(whole)) {
      this.unfinished = '';
      this.flush();
      this.settle(whole.slice(0, -2 * SAMPLE_CHARS));
      // Text may follow the data.
      this.write(whole.slice(-2 * SAMPLE_CHARS));
      return;
    }
    this.unfinished = UNFINISHED_CONTROL.exec(whole.slice(-COLUMNS))?.[0] ?? '';
    // With a group to put back V8 builds one string. With '' it chains a piece for each match, which swells the heap.
    const text = whole.slice(0, whole.length - this.unfinished.length).replace(INERT, '$1');
    let start = 0;
    for (const control of text.matchAll(CONTROL)) {
      this.print(text.slice(start, control.index));
      this.obey(control[2] ?? control[0], Number.parseInt(control[1] ?? '', 10) || 0);
      start = control.index + control[0].length;
    }
    this.print(text.slice(start));
    this.scroll();
  }

  /** Settles the whole screen. */
  flush(): void {
    this.settle(this.screen);
    this.rows = [''];
    this.row = 0;
    this.column = 0;
  }

  private get line(): string {
    return this.rows[this.row] ?? '';
  }

  private print(text: string): void {
    let start = 0;
    let scrolledOff = startOfLastRows(text);
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
      this.overwrite(text.slice(start, end));
      start = end + 1;
      this.column = 0;
      if (++this.row < this.rows.length) continue;
      this.rows.push('');
      // A flood of plain lines passes as one block.
      if (scrolledOff > start) {
        this.flush();
        this.settle(text.slice(start, scrolledOff));
        start = scrolledOff;
        scrolledOff = 0;
      }
    }
    this.overwrite(text.slice(start));
    if (this.line.length > COLUMNS) this.flush();
  }

  private overwrite(text: string): void {
    if (text === '') return;
    const { line, column } = this;
    this.rows[this.row] = line.slice(0, column).padEnd(column) + text + line.slice(column + text.length);
    this.column += text.length;
  }

  private obey(code: string, amount: number): void {
    const steps = Math.max(amount, 1);
    if ('\rEF'.includes(code)) this.column = 0;
    if ('AF'.includes(code)) this.row = Math.max(this.row - steps, 0);
    else if ('BE'.includes(code)) this.row = Math.min(this.row + steps, this.rows.length - 1);
    else if ('\bD'.includes(code)) this.column = Math.max(this.column - steps, 0);
    else if (code === 'C') this.column = Math.min(this.column + steps, COLUMNS);
    else if (code === 'G') this.column = Math.min(steps - 1, COLUMNS);
    else if (code === 'K') this.eraseInLine(amount);
    // Clearing the whole screen is not obeyed: a terminal keeps that text in its scrollback.
    else if (code === 'J' && amount === 0) {
      this.eraseInLine(0);
      this.rows.length = this.row + 1;
    }
  }

  private eraseInLine(part: number): void {
    const { line, column } = this;
    if (part === 0) this.rows[this.row] = line.slice(0, column);
    else this.rows[this.row] = part === 1 ? line.slice(column + 1).padStart(line.length) : '';
  }

  private scroll(): void {
    const count = Math.min(this.rows.length - ROWS, this.row);
    if (count <= 0) return;
    this.settle(`${this.rows.splice(0, count).join('\n')}\n`);
    this.row -= count;
  }
}

/** Its control codes are chance, and to obey a flood of them would take many times as long as the command. */
function isBinary(text: string): boolean {
  if (text.length < COLUMNS) return false;
  return [text.slice(0, SAMPLE_CHARS), text.slice(-SAMPLE_CHARS)].every(
    (end) => end.split('\ufffd').length > SAMPLE_CHARS / 8 && /[\0-\x06]/.test(end),
  );
}

function startOfLastRows(text: string): number {
  let index = text.length;
  for (let count = 0; count < ROWS && index > 0; count++) index = text.lastIndexOf('\n', index - 1);
  return index > 0 ? index + 1 : 0;
}
