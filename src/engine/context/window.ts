import type { Model } from '../../models/model.js';
import type { LearntWindow } from '../../protocol/entries.js';

// No model has a window this small, so a short chat never waits for the server to be asked.
const SMALLEST_WINDOW = 3000;

/** The context window of each model, as its server stated it or as an overflow showed. Never a guess. */
export class Windows {
  readonly #learnt = new Map<string, LearntWindow>();

  /** Takes over what a resumed chat had learnt. */
  recall(earlier: LearntWindow | undefined): void {
    if (earlier && !this.#learnt.has(earlier.model)) this.#learnt.set(earlier.model, earlier);
  }

  async of(model: Model, usedTokens: number, signal: AbortSignal): Promise<number | undefined> {
    const learnt = this.#learnt.get(model.id);
    const stated = learnt || usedTokens > SMALLEST_WINDOW ? await model.contextWindow?.(signal) : undefined;
    if (!learnt || !stated) return learnt?.tokens ?? stated;
    return stated === learnt.stated ? Math.min(learnt.tokens, stated) : stated;
  }

  /** Takes the limit from the server's error, or else the size of the request that it refused. */
  async learn(
    model: Model,
    refusedTokens: number,
    limit: number | undefined,
    signal: AbortSignal,
  ): Promise<LearntWindow> {
    const tokens = limit ?? Math.max(refusedTokens, SMALLEST_WINDOW);
    const learnt = { model: model.id, tokens, stated: await model.contextWindow?.(signal) };
    this.#learnt.set(model.id, learnt);
    return learnt;
  }
}
