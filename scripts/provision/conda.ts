import { dirname } from 'node:path';
import { installOnce } from './cache.js';
import { findOnPath } from './path.js';
import { run } from './processes.js';

export interface CondaPackage {
  /** Names its folder in the cache. */
  label: string;
  spec: string;
  /** How to get the program without conda. */
  otherwise: string;
}

/** Gives the folder where a conda-forge package is installed, installing it first if need be. */
export function provideFromConda({ label, spec, otherwise }: CondaPackage, env: NodeJS.ProcessEnv): Promise<string> {
  return installOnce(label, env, async (prefix) => {
    const installer = findOnPath(['micromamba', 'mamba', 'conda'], env);
    if (!installer || process.platform === 'win32') throw new Error(otherwise);
    console.log(`Installing ${spec} from conda-forge into ${dirname(prefix)} (first time only)…`);
    const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
    await run([installer, 'create', ...flags, spec], env).catch((error: Error) => {
      throw new Error(`${error.message}\n\n${otherwise}`);
    });
  });
}
