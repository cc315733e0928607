import { dirname, join } from 'node:path';
import { installOnce } from './cache.js';
import { provideFromConda } from './conda.js';
import { run } from './processes.js';

export interface NpmPackage {
  /** Names its folder in the cache. */
  label: string;
  name: string;
  version: string;
}

/** Gives a folder outside the project whose node_modules holds the package, installing it first if need be. */
export function provideFromNpm({ label, name, version }: NpmPackage, env: NodeJS.ProcessEnv): Promise<string> {
  return installOnce(`${label}-${version}`, env, async (folder) => {
    console.log(`Installing ${name} ${version} into ${dirname(folder)} (first time only)…`);
    const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
    await run(['npm', 'install', ...flags, `${name}@${version}`], env);
  });
}

/** The program of this major version of Node, with npm beside it and its headers in `../include`. */
export async function provideNode(major: number, env: NodeJS.ProcessEnv): Promise<string> {
  if (Number.parseInt(process.versions.node, 10) === major) return process.execPath;
  const otherwise = `Run this with Node ${major}, or install micromamba so that it can be fetched for you.`;
  return join(
    await provideFromConda({ label: `node-${major}`, spec: `nodejs=${major}`, otherwise }, env),
    'bin',
    'node',
  );
}

/** A Node for packages that need version 22 or later. */
export async function provideNode22(env: NodeJS.ProcessEnv): Promise<string> {
  return Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : provideNode(22, env);
}
