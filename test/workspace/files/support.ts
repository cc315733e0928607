import { spawnSync } from 'node:child_process';

/** Whether a command succeeds here. In CI on Linux it must, so its tests fail there and do not skip. */
export function hasProgram(program, ...args) {
  return process.platform === 'linux' && (Boolean(process.env.CI) || spawnSync(program, args).status === 0);
}

/** Node's arguments for running a module that imports from the project's root. */
export const script = (source) => ['--import=tsx', '--input-type=module', '-e', source];
