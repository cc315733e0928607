import { mkdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { findName, type Profile } from '../models/profiles.js';
import { DiskFiles } from '../workspace/files/disk-files.js';
import { waitForLock } from '../workspace/files/lock.js';
import { cannotStore } from './home.js';
import { parseSettings, type SettingChange, type Settings, withChange } from './settings-format.js';

export type { SettingChange, Settings };

/** <home>/settings.json: what the hosts share. */
export class SettingsFile {
  readonly path: string;
  readonly #files = new DiskFiles('follow');
  #recent: { stamp: string; settings: Settings } | undefined;

  constructor(home: string) {
    this.path = join(home, 'settings.json');
  }

  async read(): Promise<Settings> {
    return parseSettings((await this.#text()) ?? '', this.path);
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
    const name = findName(Object.keys(profiles), defaultProfile);
    if (name === undefined) throw new Error(`${this.path}: there is no profile named "${defaultProfile}".`);
    return profiles[name];
  }

  /** Sets values and leaves the rest of the text as it is. A file that cannot be understood is not touched. */
  update(...changes: SettingChange[]): Promise<void> {
    return this.change(() => changes);
  }

  /** Like `update`, for values that depend on the present ones. No other process saves in between. */
  async change(changesFor: (now: Settings) => SettingChange[]): Promise<void> {
    const release = await this.#lock();
    try {
      const before = await this.#text();
      let text = before || '{}\n';
      for (const change of changesFor(parseSettings(text, this.path))) text = withChange(text, change, this.path);
      await this.#files.write(await this.#files.realPath(this.path), text, before);
    } finally {
      this.#recent = undefined;
      release();
    }
  }

  async #lock(): Promise<() => void> {
    const home = dirname(this.path);
    try {
      await mkdir(home, { recursive: true, mode: 0o700 });
      return await waitForLock(`${this.path}.lock`, this.path);
    } catch (error) {
      throw cannotStore(home, error);
    }
  }

  async #text(): Promise<string | null> {
    return this.#files.read(await this.#files.realPath(this.path));
  }
}
