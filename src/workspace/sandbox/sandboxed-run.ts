import type { ChildProcess } from 'node:child_process';
import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { listProcesses } from '../shell/process-table.js';
import type { Launch } from '../shell/shell-program.js';
import type { Confinement } from './confinement.js';
import type { Placeholders } from './placeholders.js';
import { type ServerAccess, Servers } from './servers.js';

/** The descriptor on which a command says that its sandbox stands. The lease and the filter come after it. */
export const STARTED_FD = 3;
const RELEASE_MS = 5000;

export interface SandboxedRunParts {
  launch: Launch;
  confinement: Confinement;
  access: ServerAccess;
  placeholders?: Placeholders;
  /** The paths with a guarded name as they are now, each with its target if it is a link. */
  guarded: Map<string, string>;
  findGuarded(): Promise<Map<string, string>>;
  /** A seccomp program. */
  filter?: Buffer | undefined;
  /** Needed only until it has started. */
  startFiles?: string[];
}

/** The sandbox around one command. */
export class SandboxedRun {
  /** No process is left in it. Known on Linux only. */
  empty = false;
  readonly launch: Launch;
  readonly confinement: Confinement;
  /** From its start. */
  servers: Servers | undefined;
  #guarded: Map<string, string>;

  constructor(private readonly parts: SandboxedRunParts) {
    this.launch = parts.launch;
    this.confinement = parts.confinement;
    this.#guarded = parts.guarded;
    void parts.placeholders?.released.then(() => {
      this.empty = true;
      this.servers?.close();
    });
  }

  /** What the process needs after its first three descriptors. */
  get stdio(): ('pipe' | Socket)[] {
    const { placeholders, filter } = this.parts;
    return ['pipe', ...(placeholders ? [placeholders.lease] : []), ...(filter ? ['pipe' as const] : [])];
  }

  /** Whether the command itself began to run. Must be called once, with no `child` if there is none. */
  async started(child?: ChildProcess): Promise<boolean> {
    this.parts.placeholders?.lease.destroy();
    if (this.parts.filter)
      (child?.stdio.at(-1) as Socket | undefined)
        ?.on('error', () => {})
        .end(this.parts.filter)
        .resume()
        .unref();
    if (child?.pid) this.servers = new Servers(this.parts.access, child.pid);
    const sign = child?.stdio[STARTED_FD];
    const started = await new Promise<boolean>((resolve) => {
      if (!sign) resolve(false);
      sign?.once('data', () => resolve(true));
      sign?.on('error', () => {}).once('close', () => resolve(false));
    });
    sign?.destroy();
    for (const file of this.parts.startFiles ?? []) rmSync(file, { force: true });
    if (!started) await this.settle();
    return started;
  }

  /** Waits for the placeholders to go, unless the command of process group `group` left something running. */
  async settle(group?: number): Promise<void> {
    const { placeholders } = this.parts;
    if (this.empty || !placeholders) return;
    if (group !== undefined) {
      // The sandbox's first process adopts all that is left, and ends when it has no child.
      const rows = await listProcesses('');
      const members = new Set(rows.filter((row) => row.group === group).map(({ pid }) => pid));
      if (rows.some(({ parent }) => members.has(parent))) return;
    }
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, RELEASE_MS);
      void placeholders.released.then(() => {
        clearTimeout(timer);
        resolve();
      });
    });
  }

  /** The guarded names that have appeared, or lead elsewhere, since the last call. Not all can be walled off. */
  async newlyGuarded(): Promise<string[]> {
    const before = this.#guarded;
    this.#guarded = await this.parts.findGuarded().catch(() => before);
    return [...this.#guarded].filter(([path, target]) => before.get(path) !== target).map(([path]) => path);
  }
}
