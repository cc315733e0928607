import { randomInt } from 'node:crypto';
import { RAISE_ANYWHERE as RAISE } from '../wire/facts.js';
import { count, type Trial, type Verdict } from './trial.js';

// More than the 4,096 tokens at which local servers often start.
const PROBE_WORDS = 6000;
const LEAST_WINDOW = 8000;
const ROOMY_WINDOW = 16_000;
// Each word is a token, or more, in any tokenizer.
const FILLER = 'the old man and his dog went down to water ';

/** What the server states, and whether a long prompt really reaches the model. */
export async function checkContext(trial: Trial): Promise<Verdict> {
  const window = await trial.model.contextWindow?.(trial.signal);
  const stated = window ? `The window is stated as ${count(window)} tokens.` : 'The server states no window.';
  if (window && window < LEAST_WINDOW)
    return { status: 'failed', text: `${stated} That is too small for a task. ${RAISE}` };

  // Some servers drop the start of a prompt and some its middle. A new start also keeps their caches out of the count.
  const codes = [randomInt(1000, 10_000), randomInt(1000, 10_000)].map(String);
  const half = FILLER.repeat(PROBE_WORDS / 20);
  const text = `The first code is ${codes[0]}.\n${half}\nThe second code is ${codes[1]}.\n${half}\nWhat are the two codes?`;
  const { usage, text: answer } = await trial.ask([{ role: 'user', text }]);
  const counted = usage.estimated ? 0 : usage.inputTokens;

  if (counted >= PROBE_WORDS || codes.every((code) => answer.includes(code))) {
    const whole = `${stated} A prompt of ${count(PROBE_WORDS)} words arrived whole.`;
    if (window && window < ROOMY_WINDOW)
      return { status: 'warning', text: `${whole} Chats will be compacted often. ${RAISE}` };
    return { status: 'ok', text: window ? whole : `${whole} If you know the window, state it in the profile.` };
  }
  if (counted > 0) {
    const cut = `It read only ${count(counted)} tokens of a prompt of ${count(PROBE_WORDS)} words, and gave no error.`;
    return { status: 'failed', text: `${stated} ${cut} ${RAISE}` };
  }
  const doubt =
    'The model did not recall a long prompt, and the server counts no tokens, so the context may be too small.';
  return { status: 'warning', text: `${stated} ${doubt} ${RAISE}` };
}
