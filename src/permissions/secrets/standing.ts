// A password such as `bookstore` may also be the project's name. It is hidden only where it stands as a secret.

const CONTEXT_CHARS = 120;
/** Every project's tests log in with these, so only the secrets file's own line gives anything away. */
const STOCK_PASSWORD = /^(admin|root|user|guest|test|demo|dev|example|secret|pass|postgres|mysql|1234(56?)?)$/i;
const NAME = /(?:passw(?:or)?d|passphrase|(?:\b|_)pass|pwd|secret|token|(?:api|access|secret|private)[_-]?key)/.source;
const BEFORE_QUOTED = [
  new RegExp(`${NAME}(?:\\\\?["'])?\\]?\\s*(?:=>|:?=|:)\\s*$`, 'i'),
  /(?:--pass(?:word)?[ =]|\bpassword |\bidentified by | -p)$/i,
  // The default for a variable.
  /[A-Z]_?(?:PASSWORD|SECRET|TOKEN|KEY)["']\]?\)?(?:,| or| \|\|| \?\?)\s*$/,
];
const BEFORE_BARE = new RegExp(`(?:${NAME}(?:=|: +|:-)|--pass(?:word)? |\\bbearer |\\s-u [\\w.-]+:|mysql.* -p)$`, 'i');
const BEFORE_IN_ADDRESS = /:\/\/[^\s/:@]*:$/;
/** In code, a bare word before a comma, a bracket or a dot is an identifier. */
const ENDS_VALUE = /^(?:$|[\s"'`;&}@]|\\[rn"])/;

/** `leads` are what stands before the word in the files that hold it. */
export function maskWord(text: string, word: string, leads: ReadonlySet<string>, mask: string): string {
  return text.replaceAll(word, (_, at: number) => {
    const before = text.slice(Math.max(at - CONTEXT_CHARS, 0), at);
    const after = text.slice(at + word.length, at + word.length + 2);
    const line = before.slice(before.lastIndexOf('\n') + 1);
    const isOwnLine = ENDS_VALUE.test(after) && [...leads].some((lead) => line.endsWith(lead));
    return isOwnLine || (!STOCK_PASSWORD.test(word) && standsAsSecret(line, after)) ? mask : word;
  });
}

function standsAsSecret(before: string, after: string): boolean {
  if (after.startsWith('@')) return BEFORE_IN_ADDRESS.test(before);
  if (!ENDS_VALUE.test(after)) return false;
  const quote = /\\?["'`]$/.exec(before)?.[0];
  if (quote === undefined) return BEFORE_BARE.test(before);
  return after.startsWith(quote) && BEFORE_QUOTED.some((pattern) => pattern.test(before.slice(0, -quote.length)));
}
