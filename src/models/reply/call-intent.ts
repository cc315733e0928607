import { HEAD_CHARS, type Markup } from './call-markup.js';
import type { MarkdownPlace } from './markdown-place.js';

const ANNOUNCES =
  /\b(let me|let['’]s|(I|we)(['’]ll| will| need to| am going to|(['’]d| would) like to)|I['’]m going to|here( is|['’]s) (the|my) corrected( tool| function)? call)\b/i;
const ILLUSTRATES =
  /\b(examples?|e\.g|for instance|such as|like (so|this)|(form|format|syntax) is|show you|(ll|will|me) (explain|describe|quote))\b/i;
/** These introduce an example, but also turn up in "Let me see what could be wrong". */
const MAY_ILLUSTRATE = /\b(looks? like|would(?! like)|could)\b/i;
const DISOWNS = /\b((ll|will) (never|not)|won['’]t|(not|n['’]t|never) (run|send|call|execute))\b/i;
const MADE_UP_RESULT = /^\W{0,8}((tool|function)[_ ]?)?(response|result|output|observation)s?\W{0,3}[>:\n]/i;
const SENTENCE_GOES_ON = /^([a-z]+ |[,;)])/;

/**
 * Whether markup is meant to run, by the words around it. Only what is plainly meant runs. In any doubt, as in a
 * language whose wording is not known here, the model is asked.
 */
export function intentOf(markup: Markup, before: MarkdownPlace): 'call' | 'quote' | 'doubt' {
  const { lead } = before;
  const after = markup.rest.trimStart().slice(0, HEAD_CHARS);
  const sentence = lastSentence(lead);
  const isPlain = !markup.tagged || markup.fenced;
  const endsReply = after === '' || MADE_UP_RESULT.test(after);
  if (illustrates(lead)) return !isPlain && endsReply ? 'doubt' : 'quote';
  // Where the reply goes on, an earlier "I will" may be about anything.
  const announced = ANNOUNCES.test(endsReply ? lead : sentence);
  if (markup.faint && !announced && (lead !== '' || markup.fenced || !endsReply)) return 'quote';
  if (markup.calls.length === 0 || DISOWNS.test(sentence) || MAY_ILLUSTRATE.test(sentence)) return 'doubt';
  if (!endsReply && !announced && SENTENCE_GOES_ON.test(after)) return 'doubt';
  if (announced && (!isPlain || !markup.faint)) return 'call';
  if (isPlain) return lead === '' && endsReply ? 'call' : 'doubt';
  if (endsReply) return before.startsSentence || /[:：]$/.test(lead) ? 'call' : 'doubt';
  return before.startsSentence && !/[:：]$/.test(lead) ? 'call' : 'doubt';
}

/** Whether what follows these words is an example. */
export function illustrates(lead: string): boolean {
  const sentence = lastSentence(lead);
  return ILLUSTRATES.test(sentence) || (MAY_ILLUSTRATE.test(sentence) && !announces(sentence));
}

export function announces(words: string): boolean {
  return ANNOUNCES.test(words);
}

function lastSentence(lead: string): string {
  return lead.split(/(?<!e\.g)[.!?] /).at(-1) ?? '';
}
