import type { Figure } from '../support/figure.js';
import { type Agent, BARE_LOOP, DECKHAND } from './agents.js';
import { MEASURES, type Measure } from './jobs.js';

/** The most that Deckhand may take, as a multiple of the bare loop. */
const TARGETS: Partial<Record<Measure, number>> = {
  start: 1.5,
  read: 1.6,
  edit: 3,
  command: 1.25,
  deltas: 2,
  memory: 1.25,
};

/** Each agent's medians, then Deckhand's as a multiple of the others'. It must be ahead of every peer. */
export function figuresOf(agents: Agent[], medianOf: (agent: Agent, measure: Measure) => number): Figure[] {
  const others = agents.filter(({ library }) => library !== DECKHAND.library);
  return (Object.keys(MEASURES) as Measure[]).flatMap((measure) => [
    ...agents.map((agent) => ({ name: `${agent.name}: ${MEASURES[measure]}`, value: medianOf(agent, measure) })),
    ...others.map((other) => ({
      name: `  Deckhand ÷ ${other.name}`,
      value: medianOf(DECKHAND, measure) / medianOf(other, measure),
      atMost: other === BARE_LOOP ? TARGETS[measure] : 1,
    })),
  ]);
}
