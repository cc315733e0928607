import { isSecretsFile } from '../secret-files.js';

const HEADER = 'diff --';
const CHANGE = /^[-+ @]/;
/** The other lines that git puts between two headers. */
const FILE_DETAIL = /^(\\|index |(new|deleted) file |(old|new) mode |(dis)?similarity |rename |copy )/;

/**
 * Stars out the changes of secrets files in output that arrives in pieces, and keeps its length and lines.
 * Their past values are on no disk, so they can be masked only in a text that also has the diff's header.
 */
export class SecretDiffs {
  private inSecretsFile = false;
  private inChange = false;
  private atLineStart = true;

  /** The next piece would come without its header. */
  get isOpen(): boolean {
    return this.inSecretsFile;
  }

  hide(text: string): string {
    if (text === '') return text;
    const continues = !this.atLineStart;
    this.atLineStart = text.endsWith('\n');
    if (!this.inSecretsFile && !text.includes(HEADER)) return text;
    return text.replace(/[^\n]+/g, (line, offset) => {
      if (offset > 0 || !continues) this.startLine(line);
      return this.inChange ? line.charAt(0).padEnd(line.length, '*') : line;
    });
  }

  private startLine(line: string): void {
    this.inChange = this.inSecretsFile && CHANGE.test(line);
    if (line.startsWith(HEADER)) this.inSecretsFile = line.split(/[ "]/).some(isSecretsFile);
    else this.inSecretsFile &&= this.inChange || FILE_DETAIL.test(line);
  }
}
