import type { Effect } from '../../protocol/effects.js';
import { isSecretsFile } from '../../workspace/secret-files.js';
import type { Masking } from '../../workspace/shell/stream-mask.js';
import type { Workspace } from '../../workspace/workspace.js';
import { SecretFinder } from './finder.js';
import { MIN_SECRET_LENGTH, secretValuesIn, secretVariables } from './values.js';

export const MASK = '[secret hidden]';

// What the manuals of local servers say to give as a key. These words also turn up in code.
const DUMMY_KEY = /^(lm-?studio|llama[.-]?cpp|placeholder|anything|not[-_]needed|(sk-)?no[-_]key([-_]required)?)$/i;
const KEY_VARIABLES = ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY'];
// A shorter key may be a word that a local server takes, such as "lm-studio", which is also part of its users' PATH.
const UNMISTAKABLE_KEY_LENGTH = 16;

/** The values that must not reach the model, the journal or a log. One that was replaced in its file stays hidden. */
export class Secrets {
  readonly #values: Record<'keys' | 'all', string[]> = { keys: [], all: [] };
  #finder: SecretFinder | undefined;
  #reading: Promise<void> = Promise.resolve();
  #hasMasked = false;

  constructor() {
    // A command can read the environment of the process that started it.
    this.add(KEY_VARIABLES.map((name) => process.env[name]?.trim() ?? ''));
  }

  /** Whether the model may have seen a mask, be it before the chat was resumed. */
  get inUse(): boolean {
    return this.#hasMasked || this.#values.all.length > this.#values.keys.length;
  }

  /** Adds a model's keys. */
  add(keys: readonly string[]): void {
    const real = keys.filter((key) => !DUMMY_KEY.test(key));
    this.#keep('keys', real);
    this.#keep('all', real);
  }

  /** Catches up with the workspace's secrets files, first of all with those near `effects`. */
  refresh({ folders, files, shell }: Workspace, effects: readonly Effect[]): Promise<void> {
    if (!this.#finder) this.#keep('all', secretVariables(shell.env));
    this.#finder ??= new SecretFinder(folders);
    const paths = this.#finder.changedFiles(effects);
    // Parallel calls all wait for a file that one of them found.
    if (paths.length === 0) return this.#reading;
    this.#reading = this.#reading.then(async () => {
      const values = paths.map(async (path) => secretValuesIn((await files.read(path).catch(() => null)) ?? '', path));
      this.#keep('all', (await Promise.all(values)).flat());
    });
    return this.#reading;
  }

  /** git shows values that a secrets file held earlier, and that are now on no disk. */
  learnFromDiff(output: string): void {
    if (!output.includes('diff --')) return;
    for (const section of output.split(/^(?=diff --)/m)) {
      const path = /^diff --.*[ /]([^ /"\r\n]+)"?\r?\n/.exec(section)?.[1] ?? '';
      const hunks = section.slice(section.indexOf('\n@@')).replace(/^(@@.*@@ ?|[-+ ]+)/gm, '');
      if (isSecretsFile(path)) this.#keep('all', secretValuesIn(hunks, path));
    }
  }

  mask(text: string, which: 'keys' | 'all' = 'all'): string {
    const masked = this.#values[which].reduce((rest, value) => rest.replaceAll(value, MASK), text);
    this.#hasMasked ||= masked !== text;
    return masked;
  }

  masking(which: 'keys' | 'all'): Masking {
    return { values: () => this.#values[which], mask: (text) => this.mask(text, which) };
  }

  /** Masks every string in plain data. */
  maskAll<T>(data: T, which: 'keys' | 'all' = 'all'): T {
    if (typeof data === 'string') return this.mask(data, which) as T;
    if (typeof data !== 'object' || data === null) return data;
    if (Array.isArray(data)) return data.map((item) => this.maskAll(item, which)) as T;
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, this.maskAll(value, which)])) as T;
  }

  #keep(which: 'keys' | 'all', values: readonly string[]): void {
    const kept = new Set([...this.#values[which], ...values.filter((value) => value.length >= MIN_SECRET_LENGTH)]);
    if (kept.size === this.#values[which].length) return;
    // Longest first, so that a secret that holds another is hidden whole.
    this.#values[which] = [...kept].sort((a, b) => b.length - a.length);
  }
}

/** The environment for commands and MCP servers: without a variable that holds a usual key, or one of `moreKeys`. */
export function withoutModelKeys(env: NodeJS.ProcessEnv, moreKeys: readonly string[] = []): NodeJS.ProcessEnv {
  const keys = [...moreKeys, ...KEY_VARIABLES.map((name) => env[name] ?? '')]
    .map((key) => key.trim())
    .filter((key) => key.length >= MIN_SECRET_LENGTH);
  const holdsKey = (value: string): boolean =>
    keys.some((key) => (key.length < UNMISTAKABLE_KEY_LENGTH ? value.trim() === key : value.includes(key)));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value = '']) => !KEY_VARIABLES.includes(name) && !holdsKey(value)),
  );
}
