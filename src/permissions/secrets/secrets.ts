import type { Effect } from '../../protocol/effects.js';
import { OneAtATime } from '../../protocol/one-at-a-time.js';
import { isSecretsFile } from '../../workspace/secret-files.js';
import type { Masking } from '../../workspace/shell/stream-mask.js';
import type { Workspace } from '../../workspace/workspace.js';
import { realOrSame } from '../path-rules.js';
import { smallText } from './content.js';
import { SecretFinder } from './finder.js';
import { isRealKey, usualKeys } from './model-keys.js';
import { keyLinesIn, maskPrivateKeys, maskTokens, mayHoldKeyLine, openKeyAt } from './shapes.js';
import { maskWord } from './standing.js';
import { anywhere, mayHoldValues, type Secret, secretsIn, secretVariables } from './values.js';

export const MASK = '[secret hidden]';

/** `keys`: only the model's, as for a read that the user agreed to. */
type Which = 'keys' | 'all';

/** The values that must not reach the model, the journal or a log. One that was replaced in its file stays hidden. */
export class Secrets {
  /** Those that are hidden wherever they are, longest first, so that one that holds another is hidden whole. */
  readonly #values: Record<Which, string[]> = { keys: [], all: [] };
  /** Those that read like a word, each with its leads. */
  readonly #words = new Map<string, Set<string>>();
  readonly #looking = new OneAtATime();
  /** By their folders: a draft has the project's and the copy's. */
  readonly #finders = new Map<string, SecretFinder>();
  #hasMasked = false;

  constructor() {
    // A command can read the environment of the process that started it.
    this.add(usualKeys(process.env));
  }

  /** Whether the model may have seen a mask, be it before the chat was resumed. */
  get inUse(): boolean {
    return this.#hasMasked || this.#words.size > 0 || this.#values.all.length > this.#values.keys.length;
  }

  /** Adds a model's keys. */
  add(keys: readonly string[]): void {
    for (const which of ['keys', 'all'] as const) this.#keep(which, keys.filter(isRealKey));
  }

  /** Catches up with the workspace's secrets files, and with the private keys in the files that `effects` name. */
  refresh({ folders, files, shell }: Workspace, effects?: readonly Effect[]): Promise<void> {
    if (this.#finders.size === 0) this.#learn(secretVariables(shell.env));
    const finder = this.#finders.get(folders.join()) ?? new SecretFinder(folders);
    this.#finders.set(folders.join(), finder);
    const asked = performance.now();
    return this.#looking.run(async () => {
      for (const path of await finder.changedFiles(effects, asked)) {
        const text = mayHoldValues(path) ? await files.read(realOrSame(path)).catch(() => null) : smallText(path);
        this.learnFrom(text ?? '', path);
      }
    });
  }

  /** From the text that a file has, or once had. */
  learnFrom(text: string, path: string): void {
    this.#learn(mayHoldValues(path) ? secretsIn(text, path) : keyLinesIn(text).flatMap(anywhere));
  }

  /** From what is about to be masked: a diff of a secrets file, or a line that a search took out of a private key. */
  async learnFromOutput(output: string): Promise<void> {
    for (const section of output.includes('diff --') ? output.split(/^(?=diff --)/m) : []) {
      const path = /^diff --.*[ /]([^ /"\r\n]+)"?\r?\n/.exec(section)?.[1] ?? '';
      const hunks = section.slice(section.indexOf('\n@@')).replace(/^(@@.*@@ ?|[-+ ]+)/gm, '');
      if (isSecretsFile(path)) this.learnFrom(hunks, path);
    }
    if (!mayHoldKeyLine(output)) return;
    await this.#looking.run(async () => {
      for (const finder of this.#finders.values()) {
        for await (const path of finder.otherChangedFiles()) this.learnFrom(smallText(path), path);
      }
    });
  }

  mask(text: string, which: Which = 'all'): string {
    // A private key whose first lines are already masked would no longer be known for one.
    let masked = which === 'all' ? maskPrivateKeys(text, MASK) : text;
    for (const value of this.#values[which]) masked = masked.replaceAll(value, MASK);
    if (which === 'all') {
      for (const [word, leads] of this.#words) masked = maskWord(masked, word, leads, MASK);
      masked = maskTokens(masked, MASK);
    }
    this.#hasMasked ||= masked !== text;
    return masked;
  }

  masking(which: Which): Masking {
    return {
      values: () => this.#values[which],
      openAt: (text) => (which === 'all' ? openKeyAt(text) : undefined),
      mask: (text) => this.mask(text, which),
    };
  }

  /** Masks every string in plain data. */
  maskAll<T>(data: T, which: Which = 'all'): T {
    if (typeof data === 'string') return this.mask(data, which) as T;
    if (typeof data !== 'object' || data === null) return data;
    if (Array.isArray(data)) return data.map((item) => this.maskAll(item, which)) as T;
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, this.maskAll(value, which)])) as T;
  }

  #learn(secrets: readonly Secret[]): void {
    const values: string[] = [];
    for (const { value, lead } of secrets) {
      if (lead === undefined) values.push(value);
      else this.#words.set(value, (this.#words.get(value) ?? new Set<string>()).add(lead));
    }
    this.#keep('all', values);
  }

  #keep(which: Which, values: readonly string[]): void {
    if (values.length === 0) return;
    this.#values[which] = [...new Set([...this.#values[which], ...values])].sort((a, b) => b.length - a.length);
  }
}
