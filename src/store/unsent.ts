import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Image } from '../protocol/entries.js';
import { messageOf } from '../protocol/failure.js';
import { type BoxText, type ChatInput, EMPTY_INPUT, isEmptyInput } from '../protocol/input.js';

/** What a person has written in a chat and its journal does not hold. */
export interface Unsent {
  input: ChatInput;
  boxes: BoxText[];
}

interface StoredImage {
  mediaType: string;
  file: string;
}

interface Stored extends Omit<ChatInput, 'images'> {
  images: StoredImage[];
  boxes: BoxText[];
}

export const UNSENT_SUFFIX = '.unsent';

/**
 * A folder beside a chat's journal. It is written at each key, and at once, since a reload does not wait. So an image
 * has a file of its own, which is written once.
 */
export class UnsentStore {
  readonly #folder: string;
  readonly #textPath: string;
  /** File names by the image's data. */
  #files = new Map<string, string>();
  #written: string | undefined;
  #failing = false;

  constructor(
    journalPath: string,
    private readonly report: (problem: string) => void,
  ) {
    this.#folder = journalPath + UNSENT_SUFFIX;
    this.#textPath = join(this.#folder, 'text.json');
  }

  read(): Unsent {
    if (!existsSync(this.#textPath)) return { input: EMPTY_INPUT, boxes: [] };
    try {
      this.#written = readFileSync(this.#textPath, 'utf8');
      const { text, chips, images, boxes }: Stored = JSON.parse(this.#written);
      return { input: { text, chips, images: images.flatMap((image) => this.#readImage(image)) }, boxes };
    } catch (error) {
      this.#written = undefined;
      this.report(`The unsent text in ${this.#textPath} could not be brought back. ${messageOf(error)}`);
      return { input: EMPTY_INPUT, boxes: [] };
    }
  }

  /** A failure is reported once. */
  write(unsent: Unsent): void {
    try {
      if (!isEmptyInput(unsent.input) || unsent.boxes.length > 0) this.#write(unsent);
      else if (this.#written !== undefined) this.#clear();
      this.#failing = false;
    } catch (error) {
      if (!this.#failing) this.report(`What you type can be sent, but would not outlast a reload. ${messageOf(error)}`);
      this.#failing = true;
    }
  }

  #write({ input, boxes }: Unsent): void {
    const files = new Map(input.images.map(({ data }) => [data, this.#files.get(data) ?? nameOf(data)]));
    const images = input.images.map(({ mediaType, data }) => ({ mediaType, file: files.get(data) as string }));
    const text = JSON.stringify({ ...input, images, boxes } satisfies Stored);
    if (text === this.#written) return;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    for (const [data, file] of files) {
      const path = join(this.#folder, file);
      if (!this.#files.has(data)) writeFileSync(path, data, { encoding: 'base64', mode: 0o600 });
    }
    writeFileSync(`${this.#textPath}.new`, text, { mode: 0o600 });
    renameSync(`${this.#textPath}.new`, this.#textPath);
    this.#written = text;
    for (const [data, file] of this.#files) if (!files.has(data)) rmSync(join(this.#folder, file), { force: true });
    this.#files = files;
  }

  #clear(): void {
    rmSync(this.#folder, { recursive: true, force: true });
    this.#written = undefined;
    this.#files.clear();
  }

  #readImage({ mediaType, file }: StoredImage): Image[] {
    try {
      const data = readFileSync(join(this.#folder, file), 'base64');
      this.#files.set(data, file);
      return [{ mediaType, data }];
    } catch (error) {
      this.report(`A pasted image could not be brought back. ${messageOf(error)}`);
      return [];
    }
  }
}

function nameOf(data: string): string {
  return createHash('sha256').update(data).digest('hex').slice(0, 32);
}
