import * as vscode from 'vscode';
import { type Choice, chooseModel, type ModelSettings } from '../../models/choice.js';
import { normalizeBaseUrl } from '../../models/endpoint.js';
import { EFFORTS } from '../../models/model.js';
import { isSameAddress, type Profile, profileNameFor } from '../../models/profiles.js';
import { OneAtATime } from '../../protocol/one-at-a-time.js';
import { type SettingChange, type Settings, SettingsFile } from '../../store/settings.js';
import type { Keys } from './keys.js';

/** As `deckhand.profile`: the models that VS Code provides. */
const VSCODE_PROFILE = 'vscode.lm';

export type Selection = Choice | { source: 'vscode'; model?: string };
type Preferences = Pick<ModelSettings, 'profile' | 'baseUrl' | 'model' | 'effort'>;

/** What this window uses: VS Code's user settings, over the profiles that the hosts share. */
export class Connection implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly file: SettingsFile;
  readonly #subscriptions: vscode.Disposable;
  #seen: string | undefined;
  // A switch takes several writes, and no request may go out between them.
  readonly #saving = new OneAtATime();

  constructor(
    home: string,
    readonly keys: Keys,
  ) {
    this.file = new SettingsFile(home);
    this.#subscriptions = vscode.Disposable.from(
      this.#changed,
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (Object.keys(preferences()).some((name) => event.affectsConfiguration(`deckhand.${name}`)))
          this.#changed.fire();
      }),
      // Another window, or the user, may have changed the file.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.saved().catch(() => undefined)),
      vscode.workspace.onDidSaveTextDocument(({ fileName }) => {
        if (fileName.endsWith('settings.json')) this.saved().catch(() => undefined);
      }),
    );
  }

  async saved(): Promise<Settings> {
    await this.#saving.idle;
    const settings = await this.file.recent();
    const [before, now] = [this.#seen, JSON.stringify([settings.profiles, settings.defaultProfile])];
    this.#seen = now;
    if (before !== undefined && before !== now) this.#changed.fire();
    return settings;
  }

  /** Without the key from the secret storage. */
  select(saved: Settings): Selection | undefined {
    const wanted = preferences();
    if (!wanted.baseUrl && wanted.profile === VSCODE_PROFILE) return { source: 'vscode', model: wanted.model };
    return chooseModel(wanted, saved, process.env);
  }

  /** Undefined also where the settings name something that does not exist, which a new choice mends. */
  selectIfValid(saved: Settings): Selection | undefined {
    try {
      return this.select(saved);
    } catch {
      return undefined;
    }
  }

  /** Saves the profile, or changes the one at its address, and uses it. */
  add(wanted: string, profile: Profile): Promise<void> {
    return this.#save(async () => this.#useProfile(await this.#store(wanted, profile)));
  }

  useProfile(name: string): Promise<void> {
    return this.#save(() => this.#useProfile(name));
  }

  useEnvironment(): Promise<void> {
    return this.#save(() => this.#switchTo({}));
  }

  useVsCode(model: string): Promise<void> {
    return this.#save(() => this.#switchTo({ profile: VSCODE_PROFILE, model }));
  }

  /** In the profile, if one is in use, so that the command line follows. */
  set(selection: Selection, name: 'model' | 'effort', value: string | undefined): Promise<void> {
    const profile = selection.source === 'profile' ? selection.profile : undefined;
    return this.#save(async () => {
      if (profile === undefined) return prefer({ [name]: value });
      await this.file.update([['profiles', profile, name], value]);
      // Once named, the profile's model comes before OPENAI_MODEL.
      await prefer({ profile, [name]: undefined });
    });
  }

  /** The key goes too, unless another profile has the same address. */
  remove(name: string): Promise<void> {
    return this.#save(async () => {
      const { profiles, defaultProfile } = await this.file.read();
      const { [name]: removed, ...others } = profiles;
      if (!removed) return;
      const isShared = Object.values(others).some(({ baseUrl }) => isSameAddress(baseUrl, removed.baseUrl));
      if (!isShared) await this.keys.forget(removed.baseUrl);
      const unset: SettingChange[] = defaultProfile === name ? [[['defaultProfile'], undefined]] : [];
      await this.file.update([['profiles', name], undefined], ...unset);
      if (preferences().profile === name) await prefer({ profile: undefined });
    });
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #save(work: () => Promise<void>): Promise<void> {
    return this.#saving.run(() => work().finally(() => this.#changed.fire()));
  }

  async #store(wanted: string, profile: Profile): Promise<string> {
    let name = wanted;
    await this.file.change(({ profiles }) => {
      name = profileNameFor(profiles, wanted, profile);
      const fields = Object.entries({ ...profile, keyVariable: profiles[name]?.keyVariable ?? profile.keyVariable });
      return fields.flatMap(([field, value]): SettingChange[] => (value ? [[['profiles', name, field], value]] : []));
    });
    return name;
  }

  async #useProfile(name: string): Promise<void> {
    await this.#switchTo({ profile: name });
    await this.file.update([['defaultProfile'], name]);
  }

  async #switchTo({ profile, model }: Preferences): Promise<void> {
    // An address that the user wrote into the settings would outrank the choice. It lives on as a profile.
    const saved = await this.file.read();
    const left = this.selectIfValid(saved);
    if (left?.source === 'address') {
      const baseUrl = normalizeBaseUrl(left.endpoint.baseUrl);
      if (!Object.values(saved.profiles).some((profile) => isSameAddress(profile.baseUrl, baseUrl)))
        await this.#store(new URL(baseUrl).host, { baseUrl, model: left.model, effort: left.effort });
    }
    await prefer({ profile, baseUrl: undefined, model, effort: undefined });
  }
}

/** These settings have application scope, so no workspace can set them. */
function preferences(): Preferences {
  const configuration = vscode.workspace.getConfiguration('deckhand');
  const text = (name: string): string | undefined => String(configuration.get(name) ?? '').trim() || undefined;
  const effort = EFFORTS.find((level) => level === text('effort')?.toLowerCase());
  return { profile: text('profile'), baseUrl: text('baseUrl'), model: text('model'), effort };
}

async function prefer(values: Preferences): Promise<void> {
  const configuration = vscode.workspace.getConfiguration('deckhand');
  for (const [name, value] of Object.entries(values)) {
    if (configuration.inspect(name)?.globalValue !== value)
      await configuration.update(name, value, vscode.ConfigurationTarget.Global);
  }
}
