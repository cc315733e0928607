import type { SettingsFile } from './settings.js';

/** One project's check. It lives in the user's settings, where no project can supply it. */
export class SavedCheck {
  /** `root` is the real path of the project's folder. */
  constructor(
    private readonly settings: SettingsFile,
    private readonly root: string,
  ) {}

  async read(): Promise<string | undefined> {
    return (await this.settings.recent()).projects[this.root]?.check?.trim() || undefined;
  }

  /** Undefined removes it. */
  save(command: string | undefined): Promise<void> {
    return this.settings.change(({ projects }) =>
      projects[this.root]?.check === command ? [] : [[['projects', this.root, 'check'], command]],
    );
  }
}
