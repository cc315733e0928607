import { HEAD_CHARS, type Markup } from './call-markup.js';
import type { MarkdownPlace } from './markdown-place.js';

const ANNOUNCES = /\b(let me|let['’]s|(I|we)(['’]ll| will| need to| am going to)|I['’]m going to)\b/i;
const ILLUSTRATES =
  /\b(examples?|e\.g|for instance|such as|like (so|this)|looks? like|(form|format|syntax) is|would|could|show you)\b/i;
const MADE_UP_RESULT = /^\W{0,8}((tool|function)[_ ]?)?(response|result|output|observation)s?\W{0,3}[>:\n]/i;
const SENTENCE_GOES_ON = /^([a-z]+ |[,;)])/;

/**
 * Whether markup is meant to run, by the words around it. Only what is plainly meant runs. In any doubt, as in a
 * language whose wording is not known here, the model is asked.
 */
export function intentOf(markup: Markup, before: MarkdownPlace): 'call' | 'quote' | 'doubt' {
  const { lead } = before;
  const after = markup.rest.trimStart().slice(0, HEAD_CHARS);
  const sentence = lead.split(/(?<!e\.g)[.!?] /).at(-1) ?? '';
  const isPlain = !markup.tagged || markup.fenced;
  const endsReply = after === '' || MADE_UP_RESULT.test(after);
  if (ILLUSTRATES.test(sentence)) return !isPlain && endsReply ? 'doubt' : 'quote';
  const announced = ANNOUNCES.test(lead);
  if (markup.faint && !announced && (lead !== '' || markup.fenced || !endsReply)) return 'quote';
  if (markup.calls.length === 0) return 'doubt';
  if (!endsReply && !announced && SENTENCE_GOES_ON.test(after)) return 'doubt';
  if (announced && (!isPlain || !markup.faint)) return 'call';
  if (isPlain) return lead === '' && endsReply ? 'call' : 'doubt';
  if (endsReply) return before.startsSentence || /[:：]$/.test(lead) ? 'call' : 'doubt';
  return before.startsSentence && !/[:：]$/.test(lead) ? 'call' : 'doubt';
}
