import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Gives the event loop its turn during long synchronous work, which is several times faster than asynchronous. */
export class Pacer {
  #sliceEnd = performance.now() + SLICE_MS;

  get due(): boolean {
    return performance.now() > this.#sliceEnd;
  }

  async pause(): Promise<void> {
    await setImmediate();
    this.#sliceEnd = performance.now() + SLICE_MS;
  }
}
