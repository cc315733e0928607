import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { provideCodeServerFromNpm } from './code-server-from-npm.js';
import { provideFromConda } from './conda.js';
import { findOnPath } from './path.js';
import { type Command, launch, type Running, run } from './processes.js';
import { createProfile } from './profile.js';

const DEFAULT_VERSION = '4.114.0';

/** The version that DECKHAND_CODE_SERVER_VERSION names; else the one on PATH; else the default version. */
export async function provideCodeServer(env: NodeJS.ProcessEnv): Promise<Command> {
  const onPath = findOnPath(['code-server'], env);
  if (onPath && !env.DECKHAND_CODE_SERVER_VERSION) return [onPath];
  const version = env.DECKHAND_CODE_SERVER_VERSION || DEFAULT_VERSION;
  if (!/^\d+\.\d+\.\d+$/.test(version)) {
    throw new Error(`DECKHAND_CODE_SERVER_VERSION is "${version}". Give a version such as ${DEFAULT_VERSION}.`);
  }
  if (version !== DEFAULT_VERSION) return provideCodeServerFromNpm(version, env);
  const prefix = await provideFromConda(
    {
      label: `code-server-${version}`,
      spec: `code-server=${version}`,
      otherwise:
        'code-server is needed. Put it on PATH (https://coder.com/docs/code-server/install), or install micromamba ' +
        'so that it can be fetched for you, and try again. On Windows it runs under WSL only.',
    },
    env,
  );
  // The package's own launcher splits arguments at spaces, and takes whichever Node is first on PATH.
  return [join(prefix, 'bin', 'node'), join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js')];
}

export interface CodeServerOptions {
  /** Where to make the profile. */
  folder: string;
  vsix: string;
  env: NodeJS.ProcessEnv;
  settings?: object;
  trusted: boolean;
  /** Null lets anyone on this machine in, which suits tests alone. */
  password: string | null;
}

export interface CodeServer extends Running {
  urlOf(project: string): string;
}

/** Serves a new profile with the extension installed, on a free loopback port. */
export async function startCodeServer(program: Command, options: CodeServerOptions): Promise<CodeServer> {
  // These would outrank the address and password given here, or hand the request to an editor that is already open.
  const { PORT, CODE_SERVER_HOST, PASSWORD, HASHED_PASSWORD, VSCODE_IPC_HOOK_CLI, ...env } = options.env;
  const config = join(options.folder, 'code-server.yaml');
  const profile = await createProfile(options.folder, options.settings);
  const auth = options.password === null ? { auth: 'none' } : { auth: 'password', password: options.password };
  await writeFile(config, JSON.stringify({ 'bind-addr': '127.0.0.1:0', ...auth }), { mode: 0o600 });

  const command: Command = [...program, '--config', config, ...profile];
  await run([...command, '--install-extension', options.vsix], env);
  const flags = ['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--log', 'info'];
  if (options.trusted) flags.push('--disable-workspace-trust');
  const server = launch([...command, ...flags], env);
  const origin = await server.until(() => /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(server.output())?.[1]);
  return { ...server, urlOf: (project) => `${origin}/?folder=${encodeURIComponent(project).replaceAll('%2F', '/')}` };
}
