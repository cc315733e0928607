import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * A process that serves a chat and ends when its input does. So it neither outlives a host that is killed nor keeps
 * one alive.
 */
export class Attendant {
  readonly child: ChildProcess;
  readonly ended: Promise<unknown>;

  constructor(file: string, args: string[], options: Pick<SpawnOptions, 'env' | 'stdio'>) {
    // Detached, so that Ctrl+C in a terminal passes it by.
    const child = spawn(file, args, { ...options, cwd: '/', detached: true });
    this.child = child;
    this.ended = new Promise((resolve) => child.once('exit', resolve).on('error', resolve));
    child.unref();
    child.channel?.unref();
    (child.stdin as Socket | null)?.on('error', () => {}).unref();
  }

  async dismiss(): Promise<void> {
    this.child.ref();
    this.child.stdin?.destroy();
    await this.ended;
  }
}
