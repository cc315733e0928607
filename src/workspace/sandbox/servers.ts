import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ServerAddress } from '../../protocol/details.js';
import { OneAtATime } from '../../protocol/one-at-a-time.js';
import type { Listener } from './listeners.js';

const LOOK_EVERY_MS = 500;
/** Tests that run in the background open ports by the hundred. */
const MAX_PORTS = 16;

export interface ServerAccess {
  listenersOf(group: number): Promise<Listener[]>;
  /** Hands a connection in. Absent where the command is on the machine's own network. */
  connect?: ((socket: Socket, to: Listener) => void) | undefined;
}

interface Opened {
  listener: Listener;
  url: string;
  forward?: Server;
  told: boolean;
}

/** Lets the user reach the servers of one command. A port keeps its address until the command ends, over restarts. */
export class Servers {
  readonly #opened = new Map<number, Opened>();
  readonly #looks = new OneAtATime();
  #listening: number[] = [];
  #watching = false;
  #closed = false;

  constructor(
    private readonly access: ServerAccess,
    private readonly group: number,
  ) {}

  /** Those that listened at the last look. */
  get addresses(): ServerAddress[] {
    return [...this.#opened]
      .filter(([port]) => this.#listening.includes(port))
      .map(([port, { url }]) => ({ port, url }));
  }

  get hasNews(): boolean {
    return this.addresses.some(({ port }) => !this.#opened.get(port)?.told);
  }

  /** Gives each address once. */
  takeNew(): ServerAddress[] {
    return this.addresses.filter(({ port }) => {
      const opened = this.#opened.get(port);
      if (!opened || opened.told) return false;
      opened.told = true;
      return true;
    });
  }

  listeners(): Promise<Listener[]> {
    return this.#closed ? Promise.resolve([]) : this.access.listenersOf(this.group);
  }

  /** Looks now, and from then on for as long as the command goes on. */
  async watch(goesOn: () => boolean, onNews: () => void): Promise<void> {
    await this.#look();
    if (this.#watching) return;
    this.#watching = true;
    void (async () => {
      while (await sleep(LOOK_EVERY_MS, undefined, { ref: false }).then(() => !this.#closed && goesOn())) {
        if (await this.#look()) onNews();
      }
      this.close();
    })();
  }

  close(): void {
    this.#closed = true;
    for (const { forward } of this.#opened.values()) forward?.close();
    this.#opened.clear();
  }

  /** Whether it found a new one. */
  #look(): Promise<boolean> {
    return this.#looks.run(async () => {
      const listeners = await this.listeners();
      const count = this.#opened.size;
      this.#listening = listeners.map(({ port }) => port);
      for (const listener of listeners.sort((a, b) => a.port - b.port)) {
        const known = this.#opened.get(listener.port);
        if (known) known.listener = listener;
        // Out of descriptors, the next look tries again.
        else if (this.#opened.size < MAX_PORTS) await this.#open(listener).catch(() => {});
      }
      if (this.#closed) this.close();
      return this.#opened.size > count;
    });
  }

  async #open(listener: Listener): Promise<void> {
    const { connect } = this.access;
    const opened: Opened = { listener, url: urlOf(listener), told: false };
    if (connect) {
      const forward = createServer({ pauseOnConnect: true, noDelay: true }, (socket) =>
        connect(
          socket.on('error', () => {}),
          opened.listener,
        ),
      );
      const listen = (port: number): Promise<unknown> => once(forward.listen(port, '127.0.0.1'), 'listening');
      await listen(listener.port).catch(() => listen(0));
      opened.forward = forward.on('error', () => {}).unref();
      opened.url = urlOf({ host: '127.0.0.1', port: (forward.address() as AddressInfo).port });
    }
    this.#opened.set(listener.port, opened);
  }
}

function urlOf({ host, port }: Listener): string {
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}
