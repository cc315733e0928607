// conda-forge has few versions of code-server. npm has them all, but their native modules must be compiled.
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { installOnce } from './cache.js';
import { provideNode } from './npm.js';
import { type Command, run } from './processes.js';

/** The native modules that VS Code's logs, extension host and terminal need. The watchdog has had two names. */
const NATIVE_MODULES = ['@vscode/spdlog', 'native-watchdog', '@vscode/native-watchdog', 'node-pty'];

/** Dependencies that not every registry mirror has, and the nearest release of each. */
const STAND_INS: Record<string, Record<string, string>> = {
  '4.151.0': {
    '@microsoft/copilot-sdk': 'npm:@github/copilot-sdk@1.0.15',
    '@vscode/diff': '0.0.2-154',
    '@vscode/proxy-agent': '0.46.0',
  },
};

const readManifest = async (folder: string) => JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));

async function nodeFor(folder: string, env: NodeJS.ProcessEnv): Promise<string> {
  return provideNode(Number((await readManifest(folder)).engines.node), env);
}

async function unpack(version: string, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const tarball = join(folder, `code-server-${version}.tgz`);
  await mkdir(folder);
  await run(['npm', 'pack', '--silent', '--pack-destination', folder, `code-server@${version}`], env);
  await run(['tar', '-xzf', tarball, '-C', folder, '--strip-components', '1'], env);
  await rm(tarball);
}

/** The package's own install script also compiles what no test uses, and downloads from outside the registry. */
async function install(version: string, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  console.log(`Compiling code-server ${version} into ${dirname(folder)} (first time only)…`);
  await unpack(version, folder, env);
  const vscode = join(folder, 'lib', 'vscode');
  const manifest = await readManifest(vscode);
  Object.assign(manifest.dependencies, STAND_INS[version]);
  await writeFile(join(vscode, 'package.json'), JSON.stringify(manifest));

  const bin = dirname(await nodeFor(folder, env));
  const building = {
    ...env,
    PATH: bin + delimiter + env.PATH,
    npm_config_nodedir: dirname(bin),
    // conda-forge keeps libuv's headers beside Node's, not among them.
    CPATH: join(dirname(bin), 'include'),
    CXXFLAGS: '-O0',
    JOBS: 'max',
  };
  const npm = (part: string, ...args: string[]): Promise<void> => run(['npm', '--prefix', part, ...args], building);
  for (const part of [folder, vscode, join(vscode, 'extensions')]) {
    await npm(
      part,
      'install',
      '--omit=dev',
      '--ignore-scripts',
      '--legacy-peer-deps',
      '--prefer-offline',
      '--no-audit',
    );
  }
  await npm(folder, 'rebuild', 'argon2', '--build-from-source');
  for (const name of NATIVE_MODULES.filter((name) => name in manifest.dependencies)) {
    await npm(vscode, 'explore', name, '--', 'node-gyp', 'rebuild');
  }
  if ('@vscode/ripgrep' in manifest.dependencies) await cp(rgPath, join(vscode, 'node_modules/@vscode/ripgrep/bin/rg'));
}

export async function provideCodeServerFromNpm(version: string, env: NodeJS.ProcessEnv): Promise<Command> {
  const folder = await installOnce(`code-server-${version}`, env, (target) => install(version, target, env));
  return [await nodeFor(folder, env), join(folder, 'out', 'node', 'entry.js')];
}
