import { BARE_LOOP, DECKHAND, GUARDED_DECKHAND } from '../agents/agents.js';
import { figuresOf } from '../agents/figures.js';
import { compare } from '../agents/jobs.js';
import type { Suite } from '../support/figure.js';

/** The built library beside a bare fetch loop, against a model that answers at once. */
export const run: Suite = async (scratch) => {
  const agents = [BARE_LOOP, DECKHAND, GUARDED_DECKHAND];
  return figuresOf(agents, await compare(agents, { node: process.execPath, scratch, repeats: 9 }));
};
