import type * as vscode from 'vscode';
import type { Choice } from '../../models/choice.js';
import { normalizeBaseUrl } from '../../models/endpoint.js';
import { isAddress } from '../../models/profiles.js';

/** Keys in VS Code's secret storage. Each is filed under its address, so it can go to no other. */
export class Keys implements vscode.Disposable {
  readonly #known = new Map<string, string | undefined>();
  readonly #subscription: vscode.Disposable;

  constructor(private readonly secrets: vscode.SecretStorage) {
    this.#subscription = secrets.onDidChange(({ key }) => this.#known.delete(key));
  }

  async get(baseUrl: string): Promise<string | undefined> {
    const name = nameOf(baseUrl);
    if (this.#known.has(name)) return this.#known.get(name);
    const key = await this.secrets.get(name);
    this.#known.set(name, key);
    return key;
  }

  /** A saved key comes before a variable's, except where the variables name the endpoint too. */
  async addTo(choice: Choice): Promise<Choice> {
    const { endpoint, source } = choice;
    if (source === 'environment' && endpoint.apiKey) return choice;
    return { ...choice, endpoint: { ...endpoint, apiKey: (await this.get(endpoint.baseUrl)) ?? endpoint.apiKey } };
  }

  async save(baseUrl: string, key: string): Promise<void> {
    await this.secrets.store(nameOf(baseUrl), key);
    this.#known.set(nameOf(baseUrl), key);
  }

  async forget(baseUrl: string): Promise<void> {
    // A profile that was edited by hand may hold no address at all, and then it has no key.
    if (!isAddress(baseUrl)) return;
    await this.secrets.delete(nameOf(baseUrl));
    this.#known.delete(nameOf(baseUrl));
  }

  dispose(): void {
    this.#subscription.dispose();
  }
}

function nameOf(baseUrl: string): string {
  return `key:${normalizeBaseUrl(baseUrl)}`;
}
