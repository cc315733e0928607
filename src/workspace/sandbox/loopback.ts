// On Linux, the network namespace that a chat's commands share. It holds nothing but a loopback.
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { Attendant } from './attendant.js';
import type { Listener } from './listeners.js';

/** With `--dev`, bubblewrap would move on to a second user namespace, which has no right to this network. */
const HOLDER = ['--unshare-user-try', '--unshare-net', '--ro-bind', '/', '/', '/bin/sh', '-c', 'echo $$; read -r _'];

/** Gets accepted connections and joins each to its server. It runs where no command can see it. */
const RELAY = `
process.stdin.on('close', process.exit).resume();
process.on('message', ({ host, port }, outer) => {
  if (!outer) return;
  const inner = require('node:net').connect({ host, port, allowHalfOpen: true, noDelay: true });
  outer.allowHalfOpen = true;
  outer.on('error', () => inner.destroy()).pipe(inner).on('error', () => outer.destroy()).pipe(outer);
});`;

export class Loopback {
  /** A program and its arguments, to put before a command that is to run here. */
  readonly entry: [file: string, ...args: string[]];
  #relay: Attendant | undefined;

  static async open(bwrap: string, nsenter: string): Promise<Loopback> {
    const holder = new Attendant(bwrap, HOLDER, { env: {}, stdio: 'pipe' });
    const [output, errors] = [holder.child.stdout as Socket, holder.child.stderr as Socket];
    const complaint = text(errors).catch(() => '');
    const pid = Number(await Promise.race([once(output, 'data'), holder.ended.then(() => 0)]));
    if (!pid) throw new Error((await complaint).trim() || 'its loopback could not be made');
    output.destroy();
    errors.unref();
    return new Loopback(holder, pid, nsenter);
  }

  private constructor(
    private readonly holder: Attendant,
    /** Of a process in it. */
    readonly pid: number,
    nsenter: string,
  ) {
    // Root may have done without one.
    const hasUser = readlinkSync(`/proc/${pid}/ns/user`) !== readlinkSync('/proc/self/ns/user');
    this.entry = [nsenter, `--target=${pid}`, '--net', ...(hasUser ? ['--user', '--preserve-credentials'] : []), '--'];
  }

  /** Once it is not, its `pid` may be a stranger's. */
  get isOpen(): boolean {
    return isRunning(this.holder);
  }

  /** Takes over a connection from outside, which must not have been read from. */
  connect(socket: Socket, { host, port }: Listener): void {
    if (!this.isOpen) return void socket.destroy();
    if (!this.#relay || !isRunning(this.#relay)) this.#relay = this.#startRelay();
    this.#relay.child.send({ host, port }, socket, (error) => error && socket.destroy());
  }

  async close(): Promise<void> {
    await this.holder.dismiss();
    await this.#relay?.dismiss();
  }

  #startRelay(): Attendant {
    const [file, ...args] = this.entry;
    // In desktop VS Code the program is Electron, which this variable turns into Node.
    const env = { ELECTRON_RUN_AS_NODE: '1', LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH };
    return new Attendant(file, [...args, process.execPath, '-e', RELAY], {
      env,
      stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
    });
  }
}

function isRunning({ child }: Attendant): boolean {
  return child.pid !== undefined && child.exitCode === null && child.signalCode === null;
}
