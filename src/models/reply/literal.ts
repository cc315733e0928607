// Values as JSON, Python and JavaScript write them. Nothing that is missing is ever supplied.

export interface Literal {
  /** The value as JSON. A number keeps its digits. */
  json: string;
  /** Where it ends in the text. */
  end: number;
  fields?: Map<string, Literal>;
  items?: Literal[];
}

const MAX_DEPTH = 100;
const WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null' };
const WORD = /(true|false|null|True|False|None|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)(?![\w.])/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };
const ESCAPE = /\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|([nrtbf\\/'"]))/y;

export function readLiteral(text: string, from = 0, depth = 0): Literal | undefined {
  const at = skipSpace(text, from);
  if (depth > MAX_DEPTH) return undefined;
  if (text[at] === '{') return readFields(text, at + 1, '}', depth);
  if (text[at] === '[') return readItems(text, at + 1, depth);
  const word = matchAt(WORD, text, at)?.[0];
  return word ? { json: WORDS[word] ?? word, end: at + word.length } : readString(text, at);
}

/** The pairs of an object, or the keyword arguments of a function call, from after the opening bracket. */
export function readFields(text: string, from: number, closer: '}' | ')', depth = 0): Literal | undefined {
  const fields = new Map<string, Literal>();
  const end = readList(text, from, closer, (at) => {
    const word = matchAt(/[A-Za-z_]\w*/y, text, at)?.[0];
    const key = word ? { json: `"${word}"`, end: at + word.length } : readString(text, at);
    const sign = key && matchAt(/\s*[:=]/y, text, key.end)?.[0];
    const value = key && sign ? readLiteral(text, key.end + sign.length, depth + 1) : undefined;
    if (!key || !value) return undefined;
    const name: string = JSON.parse(key.json);
    // A key with two values has no one reading.
    if ((fields.get(name) ?? value).json !== value.json) return undefined;
    fields.set(name, value);
    return value;
  });
  return end === undefined ? undefined : { json: objectJson(fields), end, fields };
}

export function objectJson(fields: Iterable<[string, { json: string }]>): string {
  return `{${[...fields].map(([key, { json }]) => `${JSON.stringify(key)}:${json}`).join(',')}}`;
}

export function stringOf(literal: Literal | undefined): string | undefined {
  return literal?.json.startsWith('"') ? JSON.parse(literal.json) : undefined;
}

function readItems(text: string, from: number, depth: number): Literal | undefined {
  const items: Literal[] = [];
  const end = readList(text, from, ']', (at) => {
    const item = readLiteral(text, at, depth + 1);
    if (item) items.push(item);
    return item;
  });
  return end === undefined ? undefined : { json: `[${items.map(({ json }) => json).join(',')}]`, end, items };
}

function readList(
  text: string,
  from: number,
  closer: string,
  readOne: (at: number) => Literal | undefined,
): number | undefined {
  let at = skipSpace(text, from);
  while (text[at] !== closer) {
    const one = readOne(at);
    if (!one) return undefined;
    at = skipSpace(text, one.end);
    if (text[at] === ',') at = skipSpace(text, at + 1);
    else if (text[at] !== closer) return undefined;
  }
  return at + 1;
}

/** An unknown escape has no one reading: in 'C:\new\dir' it casts doubt on the known one too. */
function readString(text: string, from: number): Literal | undefined {
  const quote = matchAt(/"""|'''|"|'/y, text, from)?.[0];
  if (!quote) return undefined;
  const special = new RegExp(`\\\\|${quote}`, 'g');
  let value = '';
  for (let at = from + quote.length; ; ) {
    const found = matchAt(special, text, at);
    if (!found) return undefined;
    value += text.slice(at, found.index);
    if (found[0] === quote) return { json: JSON.stringify(value), end: found.index + quote.length };
    const [whole, unit, byte, char = ''] = matchAt(ESCAPE, text, found.index) ?? [];
    if (!whole) return undefined;
    value += char ? (ESCAPES[char] ?? char) : String.fromCharCode(Number(`0x${unit ?? byte}`));
    at = found.index + whole.length;
  }
}

function skipSpace(text: string, from: number): number {
  return from + (matchAt(/\s*/y, text, from)?.[0].length ?? 0);
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
