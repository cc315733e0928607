import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Image } from '../../protocol/entries.js';
import { messageOf } from '../../protocol/failure.js';

export interface StoredImage {
  mediaType: string;
  file: string;
}

/**
 * The images of unsent messages, a file each, as they are too large for VS Code's own storage.
 * It works at once, since a reload does not wait. A failure is reported once, and costs only that image's file.
 */
export class ImageFiles {
  /** File names by the image's data. Null where the file could not be written. */
  readonly #files = new Map<string, string | null>();

  constructor(
    private readonly folder: string,
    private readonly report: (problem: string) => void,
  ) {}

  read(stored: readonly StoredImage[]): Image[] {
    return stored.flatMap(({ mediaType, file }) => {
      try {
        const data = readFileSync(join(this.folder, file), 'base64');
        this.#files.set(data, file);
        return [{ mediaType, data }];
      } catch (error) {
        this.report(`A pasted image could not be brought back. ${messageOf(error)}`);
        return [];
      }
    });
  }

  write(images: readonly Image[]): StoredImage[] {
    return images.flatMap(({ mediaType, data }) => {
      if (!this.#files.has(data)) this.#files.set(data, this.#newFile(data));
      const file = this.#files.get(data);
      return file ? [{ mediaType, file }] : [];
    });
  }

  keepOnly(images: readonly Image[]): void {
    for (const [data, file] of this.#files) {
      if (images.some((image) => image.data === data)) continue;
      this.#files.delete(data);
      try {
        if (file) rmSync(join(this.folder, file), { force: true });
      } catch (error) {
        this.report(`The copy of a pasted image could not be removed. ${messageOf(error)}`);
      }
    }
  }

  #newFile(data: string): string | null {
    const file = randomUUID();
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(this.folder, file), data, { encoding: 'base64', mode: 0o600 });
      return file;
    } catch (error) {
      this.report(`A pasted image can be sent, but would not outlast a reload. ${messageOf(error)}`);
      return null;
    }
  }
}
