// The caches in the home folder are read-only. Tools that cannot do with that get one in the temporary folder.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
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
  { filled: ['cargo/registry', 'cargo/git'], variables: { CARGO_HOME: 'cargo' } },
  { filled: ['go/pkg/mod'], variables: { GOPATH: 'go', GOMODCACHE: 'go/pkg/mod' } },
  { filled: ['pnpm'], variables: { npm_config_store_dir: 'pnpm', pnpm_config_store_dir: 'pnpm' } },
  { filled: ['berry/cache'], variables: { YARN_GLOBAL_FOLDER: 'berry' } },
  { filled: ['corepack'], variables: { COREPACK_HOME: 'corepack' } },
];

const OFFLINE = { CARGO_NET_OFFLINE: 'true', npm_config_fetch_retries: '0' };

/** Runs inside, as a confined command can put links in the temporary folder. Cargo's settings name its mirrors. */
export const KEEP_CARGO_SETTINGS = `for file in "$DECKHAND_CARGO_HOME"/config "$DECKHAND_CARGO_HOME"/config.toml; do
  [ -f "$file" ] && mkdir -p "$CARGO_HOME" && ln -sf "$file" "$CARGO_HOME"
done`;

export function confinedEnv(
  env: NodeJS.ProcessEnv,
  { network }: Confinement,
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
  const online = network && {
    ...withoutSecretVariables(env, network.secrets),
    XDG_CACHE_HOME: cache(),
    XDG_STATE_HOME: cache('state'),
    npm_config_devdir: cache('node-gyp'),
    // pnpm would ask before it fills node_modules from another store.
    npm_config_confirm_modules_purge: 'false',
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
