// <home>/settings.json: what the hosts share. People edit it too, so it may have comments, and a save keeps them.
import { mkdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { DiskFiles } from '../workspace/files/disk-files.js';
import { tryLock } from './lock.js';
import { type Profile, profileSchema } from './profiles.js';

const LOCK_WAIT_MS = 10_000;
const LOCK_RETRY_MS = 15;

const settingsSchema = z.object({
  profiles: z.record(z.string(), profileSchema).default({}),
  defaultProfile: z.string().optional(),
  /** By the real path of the project's folder. */
  projects: z.record(z.string(), z.object({ allow: z.array(z.string()).default([]) })).default({}),
});

export type Settings = z.infer<typeof settingsSchema>;

export type Change = [JSONPath, unknown];

export class SettingsFile {
  readonly path: string;
  readonly #files = new DiskFiles();
  #recent: { stamp: string; settings: Settings } | undefined;

  constructor(home: string) {
    this.path = join(home, 'settings.json');
  }

  async read(): Promise<Settings> {
    return this.#parse(await this.#text());
  }

  /** For frequent callers: the same object as last time, while the file looks unchanged. */
  async recent(): Promise<Settings> {
    const stamp = await stat(this.path).then(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`, String);
    if (this.#recent?.stamp === stamp) return this.#recent.settings;
    const settings = await this.read();
    this.#recent = { stamp, settings };
    return settings;
  }

  async defaultProfile(): Promise<Profile | undefined> {
    const { profiles, defaultProfile } = await this.read();
    if (defaultProfile === undefined) return undefined;
    if (!Object.hasOwn(profiles, defaultProfile))
      throw new Error(`${this.path}: there is no profile named "${defaultProfile}".`);
    return profiles[defaultProfile];
  }

  /** Sets values and leaves the rest of the text as it is. A file that cannot be understood is not touched. */
  update(...changes: Change[]): Promise<void> {
    return this.change(() => changes);
  }

  /** Like `update`, for values that depend on the present ones. No other process saves in between. */
  async change(changesFor: (now: Settings) => Change[]): Promise<void> {
    const release = await this.#lock();
    try {
      let text = await this.#text();
      for (const [path, value] of changesFor(this.#parse(text))) {
        text = applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
      }
      await this.#files.write(await this.#files.realPath(this.path), text);
    } finally {
      this.#recent = undefined;
      release();
    }
  }

  async #lock(): Promise<() => void> {
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    const lock = `${this.path}.lock`;
    for (let waited = 0; waited < LOCK_WAIT_MS; waited += LOCK_RETRY_MS) {
      const release = tryLock(lock);
      if (release) return release;
      await sleep(LOCK_RETRY_MS);
    }
    throw new Error(`${this.path} was not saved: another process holds ${lock}.`);
  }

  async #text(): Promise<string> {
    return (await this.#files.read(await this.#files.realPath(this.path))) || '{}\n';
  }

  #parse(text: string): Settings {
    const errors: ParseError[] = [];
    const data: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors[0]) {
      const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
      throw new Error(`${this.path}, line ${line}: not valid JSON (${printParseErrorCode(errors[0].error)}).`);
    }
    const result = settingsSchema.safeParse(data ?? {});
    if (!result.success) throw new Error(`${this.path}: ${z.prettifyError(result.error)}`);
    return result.data;
  }
}
