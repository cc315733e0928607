// Ollama and LM Studio drop what does not fit their context, and say nothing. Their count of tokens shows it.
import type { ModelRequest } from '../model.js';
import { ModelError } from '../model-error.js';
import { lengthOf, textsOf } from '../request-text.js';
import { type FactFinder, RAISE_ANYWHERE } from './facts.js';

// No context is this small, so a lower count is not a count of the prompt.
const LEAST_CONTEXT = 500;
const CRAMPED_CONTEXT = 4096;
const CONTEXT_STEP = 512;
const CHARS_PER_TOKEN = { least: 3, most: 5 };

/** What to tell the user of the context, if anything. Throws if the reply surely came from a part of the prompt. */
export async function checkPrompt(
  request: ModelRequest,
  countedTokens: number,
  finder: FactFinder,
  signal: AbortSignal,
): Promise<string | undefined> {
  const texts = textsOf(request);
  const chars = lengthOf(texts);
  const suspect = countedTokens >= LEAST_CONTEXT && chars > countedTokens * CHARS_PER_TOKEN.most;
  // Ollama cuts a prompt to its context, or to one token less, and contexts are round numbers.
  const isRound = countedTokens >= LEAST_CONTEXT && (countedTokens + 1) % CONTEXT_STEP <= 1;
  if (countedTokens > (finder.known.window ?? Infinity)) finder.forget();
  const { window, howToRaise } = suspect || isRound ? await finder.find(signal) : finder.known;
  const fillsWindow = window === countedTokens || window === countedTokens + 1;
  const tooFew = suspect && (!window || chars > window * CHARS_PER_TOKEN.least) && hasMoreWords(texts, countedTokens);
  if (fillsWindow || tooFew) {
    const cut = `The server read only ${countedTokens} tokens of a longer prompt, as its context is too small.`;
    if (!window) return `${cut} ${RAISE_ANYWHERE}`;
    throw new ModelError('context_full', `${cut} It holds ${window} tokens. ${howToRaise ?? RAISE_ANYWHERE}`, {
      contextLimit: window,
    });
  }
  if (!window || !howToRaise || window > CRAMPED_CONTEXT) return undefined;
  return `The server's context holds only ${window} tokens, so the model soon loses track. ${howToRaise}`;
}

/** Spaces and rules pack many characters into a token, but each word takes about one at least. */
function hasMoreWords(texts: readonly string[], tokens: number): boolean {
  let left = tokens * 1.1;
  for (const text of texts) for (const _ of text.matchAll(/[a-z]+|\d{1,3}/gi)) if (--left < 0) return true;
  return false;
}
