import * as vscode from 'vscode';
import { type Models as ChatModels, commandEnv } from '../../app/models.js';
import type { Subject } from '../../models/check/check-model.js';
import type { Choice } from '../../models/choice.js';
import { KeptModels } from '../../models/kept-models.js';
import type { Model } from '../../models/model.js';
import { ModelError } from '../../models/model-error.js';
import { profileKeys } from '../../models/profiles.js';
import { StatedModel } from '../../models/stated-model.js';
import type { Settings } from '../../store/settings.js';
import type { Commands } from '../names.js';
import { ModelCheck } from './check.js';
import { Connection } from './connection.js';
import { Keys } from './keys.js';
import { pickModel, removeProfile, useName } from './picker.js';
import { setUp } from './set-up.js';
import { VsCodeModels } from './vscode-models.js';

/** The model of this window, and the commands that choose and check it. */
export class Models implements ChatModels, vscode.Disposable {
  /** Fires when `name` would give something else. */
  readonly onDidChange: vscode.Event<void>;
  /** For commands and MCP servers. Hand on the object itself: a variable leaves it once a profile names it. */
  readonly commandEnv = commandEnv(process.env, []);
  readonly commands: Commands = {
    setUp: () => this.setUp(),
    pickModel: (name) =>
      typeof name === 'string' && name.trim() ? useName(this.#connection, name.trim()) : pickModel(this.#connection),
    checkModel: () => this.#check.run(() => this.#subject(new KeptModels())),
    removeProfile: () => removeProfile(this.#connection),
  };
  readonly #connection: Connection;
  readonly #kept = new KeptModels();
  readonly #provided = new VsCodeModels();
  readonly #check = new ModelCheck();
  readonly #parts: vscode.Disposable;
  #hiddenFor: Settings | undefined;

  constructor(context: vscode.ExtensionContext, home: string) {
    const keys = new Keys(context.secrets);
    this.#connection = new Connection(home, keys);
    this.onDidChange = this.#connection.onDidChange;
    this.#parts = vscode.Disposable.from(keys, this.#connection, this.#provided, this.#check);
  }

  /** Null until a model is set up. */
  name(): Promise<string | null> {
    return this.#saved().then(
      (saved) => this.#connection.selectIfValid(saved)?.model ?? null,
      () => null,
    );
  }

  /** The chosen model, or another at its endpoint. Throws what to do if there is none. */
  async get(name?: string): Promise<Model> {
    return (await this.#subject(this.#kept, name)).model;
  }

  /** Takes the keys that are known by now out of `commandEnv`. Throws if the profiles cannot be read. */
  async hideKeys(): Promise<void> {
    const saved = await this.#saved();
    const selection = this.#connection.selectIfValid(saved);
    if (selection && selection.source !== 'vscode') await this.#withKey(selection, saved);
  }

  /** Resolves to whether a model was set up. */
  setUp(): Promise<boolean> {
    return setUp(this.#connection);
  }

  dispose(): void {
    this.#parts.dispose();
  }

  async #subject(kept: KeptModels, name?: string): Promise<Subject> {
    const saved = await this.#saved();
    const selection = this.#connection.select(saved);
    if (!selection) throw new ModelError('not_configured', 'No endpoint is set up yet. Run "Deckhand: Set Up Model".');
    const id = name ?? selection.model;
    if (!id) throw new ModelError('not_configured', 'No model is chosen yet. Run "Deckhand: Set Up Model".');
    const otherKeys = profileKeys(saved.profiles, process.env);
    if (selection.source === 'vscode') return { model: new StatedModel(await this.#provided.get(id), {}, otherKeys) };
    const choice = await this.#withKey(selection, saved);
    return { model: await kept.get(choice, id, otherKeys), endpoint: choice.endpoint };
  }

  async #saved(): Promise<Settings> {
    const saved = await this.#connection.saved();
    if (saved !== this.#hiddenFor) {
      this.#hide(saved, []);
      this.#hiddenFor = saved;
    }
    return saved;
  }

  /** A key from the secret storage may be in a variable as well. */
  async #withKey(selection: Choice, saved: Settings): Promise<Choice> {
    const choice = await this.#connection.keys.addTo(selection);
    this.#hide(saved, [choice.endpoint.apiKey ?? '']);
    return choice;
  }

  #hide({ profiles }: Settings, keys: string[]): void {
    const allowed = commandEnv(this.commandEnv, keys, profiles);
    for (const name of Object.keys(this.commandEnv)) if (!(name in allowed)) delete this.commandEnv[name];
  }
}
