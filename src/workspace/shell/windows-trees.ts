import { type ChildProcess, execFile, spawnSync } from 'node:child_process';
import type { ProcessTrees } from './process-trees.js';

/** A tree is a running shell and its descendants, as `taskkill` finds them. */
export class WindowsTrees implements ProcessTrees {
  private readonly roots = new Map<number, number>();
  private listening = false;

  constructor(private readonly taskkill: string) {}

  start(id: number, spawnRoot: Parameters<ProcessTrees['start']>[1]): ChildProcess {
    // A detached child would have no console, which PowerShell needs.
    const child = spawnRoot({ env: {}, detached: false });
    if (child.pid === undefined) return child;
    this.roots.set(id, child.pid);
    child.once('exit', () => this.roots.delete(id));
    this.listen(true);
    return child;
  }

  isAlive(id: number): boolean {
    return this.roots.has(id);
  }

  async end(id: number): Promise<void> {
    const pid = this.roots.get(id);
    if (pid === undefined) return;
    await new Promise((resolve) => execFile(this.taskkill, killArguments([pid]), { windowsHide: true }, resolve));
  }

  async close(): Promise<void> {
    await Promise.all([...this.roots.keys()].map((id) => this.end(id)));
    this.listen(false);
  }

  private readonly onHostExit = (): void => {
    if (this.roots.size > 0) spawnSync(this.taskkill, killArguments([...this.roots.values()]), { windowsHide: true });
  };

  /** Each session brings its own room for a listener, so that many of them raise no warning. */
  private listen(wanted: boolean): void {
    if (wanted === this.listening) return;
    this.listening = wanted;
    const limit = process.getMaxListeners();
    if (limit > 0) process.setMaxListeners(limit + (wanted ? 1 : -1));
    if (wanted) process.on('exit', this.onHostExit);
    else process.off('exit', this.onHostExit);
  }
}

function killArguments(pids: number[]): string[] {
  return ['/T', '/F', ...pids.flatMap((pid) => ['/PID', String(pid)])];
}
