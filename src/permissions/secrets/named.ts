// A secret of no known shape gives itself away by its name: a random value that is called a password, a key or a token.
import { looksRandom } from './word-like.js';

export const SAMPLE = /example|x{6}|12345678|abcdefgh/i;

const NAMES = [
  /passw(?:or)?d|passphrase|[_.-]pass|pwd|secret|key-data|secret_key_base/,
  /(?:api|access|secret|private|account|auth|signing|encryption|master)[_-]?key/,
  // The model needs these tokens to ask an API for more.
  /(?<!(?:page|next|continuation|pagination|cursor|sync|client|request|idempotency)[_-]?)token/,
];
const GAP = '[ \\t]{0,40}';
const QUOTE = `\\\\?["'\`]`;
/** What stands between a name and its value. */
const LINKS = [
  `(?:${QUOTE}\\]?|:? (?:string|&?str))?${GAP}(?:=>|:=|:-|[:=])${GAP}(?:${QUOTE})?`,
  // A constant, or the default for a variable.
  `(?:${QUOTE}[\\])]?)?(?:,| or| \\|\\|| \\?\\?)${GAP}${QUOTE}`,
  // XML, and the variables of a Kubernetes container.
  '>',
  `["']?\\s{1,40}value(?:=|: )["']?`,
];
const either = (sources: string[]): string => `(?:${sources.join('|')})`;
const LEAD = either([
  either(NAMES.map(({ source }) => source)) + either(LINKS),
  /authorization["']?[:=] ?["']?(?:bearer|basic|token) /.source,
  /(?:--(?:password|token|api-key)| -u [\w.@-]{1,100}:) ?["']?/.source,
]);
/** With punctuation all through it, as Django makes its key. Only quotes tell where that ends. */
const PUNCTUATED = /(?<=["'])[\w!@#$%^&*()=+-]{40,200}(?=["'])/.source;
const NAMED = new RegExp(`${LEAD}(?=(${PUNCTUATED}|[\\w+/.~!#%^*@-]{12,10000}={0,2}))\\1(?!\\()`, 'gi');
const KIND_OF_CHARACTER = /[a-z]+|[A-Z]+|\d+|[!@#$%^&*()=+]/g;
const SURELY_LONG = 16;
/** A password's hash, a token's account on a blockchain, and a type such as `ed25519.Ed25519PrivateKey`. */
const NO_SECRET = /^\w*\$\w+\$|^0x[a-fA-F\d]{40}$|\.\w+(Key|Token|Secret|Password)$/;

export function maskNamed(text: string, mask: string): string {
  return text.replace(NAMED, (match, value: string) =>
    isRandom(value) ? match.slice(0, -value.length) + mask : match,
  );
}

function isRandom(value: string): boolean {
  if (SAMPLE.test(value) || NO_SECRET.test(value) || !/\d|[a-z][A-Z]/.test(value)) return false;
  // Unlike `testpass2024x`, it changes often between letters, capitals, digits and signs.
  const isJumbled = (value.match(KIND_OF_CHARACTER)?.length ?? 0) >= 0.4 * value.length;
  if (looksRandom(value)) return value.length >= SURELY_LONG || (isJumbled && /[A-Z]/.test(value));
  return isJumbled && value.length >= 40 && /(?:[!@#$%^&*].*){3}/.test(value);
}
