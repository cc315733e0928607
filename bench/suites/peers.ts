import { provideNode22 } from '../../scripts/provision/npm.js';
import { BARE_LOOP, DECKHAND, GUARDED_DECKHAND, providePi, provideQwen } from '../agents/agents.js';
import { figuresOf } from '../agents/figures.js';
import { compare, promptTokens } from '../agents/jobs.js';
import { newStage } from '../agents/play.js';
import type { Suite } from '../support/figure.js';

/** As `overhead`, with pi and the Qwen Code SDK in the same run. That SDK needs Node 22, so all get it. */
export const run: Suite = async (scratch) => {
  const node = await provideNode22(process.env);
  const peers = [await providePi(), await provideQwen()];
  const agents = [BARE_LOOP, DECKHAND, GUARDED_DECKHAND, ...peers];
  const figures = figuresOf(agents, await compare(agents, { node, scratch, repeats: 5 }));
  for (const agent of [DECKHAND, ...peers]) {
    const value = await promptTokens(newStage(agent, node, scratch, {}));
    figures.push({ name: `${agent.name}: prompt and tools, tokens`, value });
  }
  return figures;
};
