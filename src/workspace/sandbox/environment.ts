// The caches in the home folder are read-only. Tools that cannot do with that get one in the temporary folder.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Launch, shellWord } from '../shell/shell-program.js';
import type { Confinement } from './confinement.js';
import { withoutSecretVariables } from './network.js';

export interface TemporaryFolder {
  real: string;
  /** As the command sees it. */
  shown: string;
}

/** The variables that name a cache, by its folder. */
const CACHES = {
  'go-build': ['GOCACHE'],
  uv: ['UV_CACHE_DIR'],
  ccache: ['CCACHE_DIR'],
  npm: ['npm_config_cache'],
  pip: ['PIP_CACHE_DIR'],
};

/** Programs run from what these hold. So the user's own serve until the chat has downloaded to its own: `filled`. */
const STORES = [
  { filled: ['cargo/registry/cache', 'cargo/git/db'], variables: { CARGO_HOME: 'cargo' } },
  { filled: ['go/pkg/mod'], variables: { GOPATH: 'go', GOMODCACHE: 'go/pkg/mod' } },
  { filled: ['ms-playwright'], variables: { PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright' } },
  { filled: ['berry/cache'], variables: { YARN_GLOBAL_FOLDER: 'berry' } },
  { filled: ['corepack'], variables: { COREPACK_HOME: 'corepack' } },
];

const OFFLINE = { CARGO_NET_OFFLINE: 'true', npm_config_fetch_retries: '0' };

/** Cargo's settings name its mirrors. */
const KEEP_CARGO_SETTINGS = `for file in "$DECKHAND_CARGO_HOME"/config "$DECKHAND_CARGO_HOME"/config.toml; do
  [ -f "$file" ] && mkdir -p "$CARGO_HOME" && ln -sf "$file" "$CARGO_HOME"
done`;

/** pnpm adds nothing to a node_modules that names another store. */
const MOVE_PNPM_STORE = String.raw`file=$1/node_modules/.modules.yaml
[ "$pnpm_config_store_dir" ] && [ -f "$file" ] &&
  sed -E "/^ *\"?storeDir/s|/.*(/v[0-9]+)|$pnpm_config_store_dir\1|" "$file" > "$file.new" && mv "$file.new" "$file"`;

/** Scripts that ready the stores. They run inside, as a confined command can put links wherever they write. */
export function storeScripts({ network, private: isDraft }: Confinement, shownFolders: readonly string[]): string[] {
  if (!network) return [];
  const moves = isDraft ? shownFolders.map((root) => `(set -- ${shellWord(root)}; ${MOVE_PNPM_STORE})`) : [];
  return [KEEP_CARGO_SETTINGS, ...moves];
}

export function confinedEnv(
  { env, args }: Launch,
  { network, folders: roots }: Confinement,
  { real, shown }: TemporaryFolder,
  home: string,
): NodeJS.ProcessEnv {
  const cache = (route = ''): string => join(shown, '.cache', route);
  const stores = STORES.filter(
    ({ filled }) => network || filled.some((route) => existsSync(join(real, '.cache', route))),
  );
  const folders = [
    ...Object.entries(CACHES).flatMap(([route, names]) => names.map((name) => [name, cache(route)])),
    ...stores.flatMap(({ variables }) => Object.entries(variables).map(([name, route]) => [name, cache(route)])),
  ];
  const usesPnpm = /\bpnp[mx]\b/.test(args.join(' ')) || roots.some((root) => existsSync(join(root, 'pnpm-lock.yaml')));
  const online = network && {
    ...withoutSecretVariables(env, network.secrets),
    XDG_CACHE_HOME: cache(),
    XDG_STATE_HOME: cache('state'),
    UV_TOOL_DIR: cache('uv-tools'),
    UV_LINK_MODE: 'copy',
    // npm warns of these.
    ...(usesPnpm && pnpmSettings(cache('pnpm'))),
    // Otherwise Go's downloads cannot be deleted.
    GOFLAGS: `${env.GOFLAGS ?? ''} -modcacherw`.trim(),
    DECKHAND_CARGO_HOME: env.CARGO_HOME ?? join(home, '.cargo'),
  };
  return {
    ...(online ?? { ...env, ...OFFLINE }),
    ...Object.fromEntries(folders),
    TMPDIR: shown,
    TMP: shown,
    TEMP: shown,
    npm_config_update_notifier: 'false',
  };
}

/** pnpm would ask before it fills node_modules anew from another store. Its prefix has changed with version 11. */
function pnpmSettings(store: string): NodeJS.ProcessEnv {
  const settings = Object.entries({ store_dir: store, confirm_modules_purge: 'false' });
  return Object.fromEntries(
    ['npm', 'pnpm'].flatMap((tool) => settings.map(([name, value]) => [`${tool}_config_${name}`, value])),
  );
}
