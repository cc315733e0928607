// Node has no call for ACLs and extended attributes, so the system's `cp` carries them over.
import { spawn } from 'node:child_process';
import { findProgram } from '../programs.js';

/** Not the PATH, to which a project can add. */
const SYSTEM_FOLDERS = ['/bin', '/usr/bin', '/run/current-system/sw/bin'];

export const CAN_COPY_ATTRIBUTES = process.platform !== 'win32';

export interface OpenFile {
  path: string;
  file: number;
}

/**
 * Runs `fill`, which gives `to` its content, and gives `to` the attributes of `from`. False if they could not be
 * carried over, as with BusyBox.
 */
export async function withAttributes(from: OpenFile, to: OpenFile, fill: () => Promise<void>): Promise<boolean> {
  if (process.platform === 'linux') {
    // By descriptor, as a link could take the place of a name. `cp` runs while the content is flushed.
    const filled = fill();
    const args = ['--attributes-only', '--preserve=mode,xattr', '/proc/self/fd/3', '/proc/self/fd/4'];
    const copied = cp(args, [from.file, to.file]);
    await Promise.allSettled([filled, copied]);
    await filled;
    return copied;
  }
  // This `cp` cannot leave the content out.
  const copied = await cp(['-p', from.path, to.path], []);
  await fill();
  return copied;
}

async function cp(args: string[], files: number[]): Promise<boolean> {
  const program = findProgram('cp', SYSTEM_FOLDERS);
  if (program === undefined) return false;
  return new Promise((resolve) => {
    spawn(program, args, { env: {}, stdio: ['ignore', 'ignore', 'ignore', ...files] })
      .on('error', () => resolve(false))
      .on('exit', (code) => resolve(code === 0));
  });
}
