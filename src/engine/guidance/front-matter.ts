// Many published heads are not YAML (`description: Use when: …`), or mean more than YAML reads (`Post to #releases`).
// So each field is read by itself, a plain value is taken as it stands, and a field that is not used cannot do harm.
const FRONT_MATTER = /^-{3,}[ \t]*\n(.*?)\n?^(?:-{3,}|\.{3})[ \t]*$/ms;
const FIELD = /^["']?([\w-]+)["']?[ \t]*:(?!\/\/)(.*)$/s;
const USER_ONLY = /^\s*disable[-_]?model[-_]?invocation\s*:/im;
const COMMENT = /(^|\s)#.*/;

interface Described {
  name?: string;
  /** The body's first line, if the head has none. */
  description: string;
  /** Its author does not want a model to start it, as with a deployment. */
  userOnly: boolean;
  body: string;
}

/** Splits a Markdown file into what its head says of it, and the rest. Throws if its author's will is unclear. */
export async function splitFrontMatter(text: string): Promise<Described> {
  const match = FRONT_MATTER.exec(text);
  const fields = fieldsOf(match?.index === 0 ? (match[1] ?? '') : '');
  const body = fields.size > 0 ? text.slice(match?.[0].length).trim() : text;
  if (fields.size === 0 && (USER_ONLY.test(text) || /^-{3,}\s*[\w-]+:/.test(text))) {
    throw new Error('its front matter must come first, between two lines of ---.');
  }
  const prose = (key: string): Promise<string> => textOf(fields.get(key) ?? '');
  const word = async (key: string): Promise<string> => (await prose(key)).replace(COMMENT, '');
  const description = `${await prose('description')} ${await prose('whentouse')}`.trim();
  return {
    name: (await word('name')) || undefined,
    description: description || body.split('\n', 1).join('').replace(/^#+ /, ''),
    userOnly: isYes(await word('disablemodelinvocation')),
    body,
  };
}

/** Each top-level field's source, by its name in lower case without `-` and `_`. */
function fieldsOf(head: string): Map<string, string> {
  const fields = new Map<string, string>();
  const lines = head.split('\n').filter((line) => !line.startsWith('#'));
  const margin = lines.find((line) => line.trim() !== '')?.match(/^\s*/)?.[0] ?? '';
  let key: string | undefined;
  for (const line of lines) {
    const [, name, value = ''] = FIELD.exec(line.startsWith(margin) ? line.slice(margin.length) : line) ?? [];
    key = name?.toLowerCase().replace(/[-_]/g, '') ?? key;
    if (key !== undefined) fields.set(key, name ? value : `${fields.get(key)}\n ${line}`);
  }
  return fields;
}

async function textOf(source: string): Promise<string> {
  const value = source.trim();
  const text = /^["']/.test(value) ? await unquoted(value) : value.replace(/^[|>][-+\d]*([ \t]+#.*)?[ \t]*(\n|$)/, '');
  return text.replace(/\s+/g, ' ').trim();
}

async function unquoted(value: string): Promise<string> {
  const { parseDocument } = await import('yaml');
  const { errors, contents } = parseDocument(value, { schema: 'failsafe' });
  const parsed: unknown = errors.length === 0 ? contents?.toJSON() : undefined;
  return typeof parsed === 'string' ? parsed : value.replace(/^(["'])(.*)\1$/s, '$2');
}

function isYes(value: string): boolean {
  if (/^(true|yes|y|on|1)$/i.test(value)) return true;
  if (/^(false|no|n|off|0|null|~|)$/i.test(value)) return false;
  throw new Error(`disable-model-invocation is "${value}". Write true or false.`);
}
