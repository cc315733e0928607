import type { ModelError } from '../model-error.js';
import type { Accepts } from './wire.js';

/** Pares one request down, a feature at a time, until its server takes it. */
export class Negotiation {
  readonly #refused: Set<string>;
  /** The features of the latest attempt, in the order in which they were asked about. */
  readonly #sent = new Map<string, { complaint: RegExp; loss?: string }>();
  readonly #lessons = new Map<string, string | undefined>();

  /** `remembered` is what this server refused before. */
  constructor(private readonly remembered: Set<string>) {
    this.#refused = new Set(remembered);
  }

  readonly accepts: Accepts = (feature, complaint, loss) => {
    if (this.#refused.has(feature)) return false;
    if (!this.#sent.has(feature)) this.#sent.set(feature, { complaint, loss });
    return true;
  };

  /** Gives up the first feature that the server complained of. False if there is none. */
  concede({ complaint: words, kind }: ModelError): boolean {
    const found = words && [...this.#sent].find(([, { complaint }]) => complaint.test(words));
    if (!found) return false;
    const [feature, { loss }] = found;
    this.#refused.add(feature);
    this.#sent.clear();
    // A smaller reply may fit a full context, which says nothing of later requests.
    if (kind !== 'context_full') this.#lessons.set(feature, loss);
    return true;
  }

  /** Call it once the request has passed, as only a change that helped is remembered. Gives what to tell the user. */
  settle(): string[] {
    for (const feature of this.#lessons.keys()) this.remembered.add(feature);
    return [...new Set(this.#lessons.values())].filter((loss) => loss !== undefined);
  }
}
