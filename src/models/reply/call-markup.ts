// The forms in which models write a tool call as text.
import type { ToolSpec } from '../model.js';
import { type Literal, objectJson, readFields, readLiteral, stringOf } from './literal.js';

export interface WrittenCall {
  name: string;
  /** The markup itself if the call is broken, so that it is refused and the model is told. */
  arguments: string;
}

interface Read {
  /** Empty if the text tries to call, and it is not clear what. */
  calls: WrittenCall[];
  rest: string;
  /** More text may yet make it whole. */
  broken?: boolean;
  /** Ordinary code or data may look like this too. */
  faint?: boolean;
}

export interface Markup extends Read {
  /** It stands in tags that mean nothing but a call. */
  tagged: boolean;
  fenced: boolean;
}

type Tools = readonly ToolSpec[];

/** How much of a text shows whether it may be a call. */
export const HEAD_CHARS = 200;
export const TAGS = ['<tool_call', '<function=', '<function_call', '<invoke', '<|python_tag|>', '[TOOL_CALLS]'];
export const FENCE_OPENER = /^(`{3,}|~{3,})[\w-]*\s*/;
const WRAPPER = /^(?:(?:<(?:tool|function)_calls?>|<\|python_tag\|>|\[TOOL_CALLS\])\s*)+/;
const WRAPPER_END = /^(?:\s*<\/(?:tool|function)_calls?>)*\s*/;
const WORDS_AFTER_TAG = /^\S+ +[a-z]|^[^>\]]*[>\]] *(\.\.\.|\P{ASCII})/u;
const NAME_FIELDS = ['name', 'tool', 'tool_name', 'function', 'action'];
const ARGUMENT_FIELDS = ['arguments', 'parameters', 'args', 'params', 'input', 'tool_input', 'action_input'];
const NAMED = new RegExp(`\\b(?:${NAME_FIELDS.join('|')})["']?\\s*:\\s*["']([\\w.-]+)`);

/** The calls with which `text` starts, and what follows them. Undefined if it starts with none. */
export function readMarkup(text: string, tools: Tools): Markup | undefined {
  return readSeries(text, (rest) => readBlock(rest, tools));
}

function readSeries(text: string, readOne: (text: string) => Markup | undefined): Markup | undefined {
  const first = readOne(text.trimStart());
  if (!first) return undefined;
  const markup = { ...first, calls: [...first.calls] };
  while (!markup.broken) {
    const next = readOne(markup.rest.trimStart());
    if (!next || (next.faint && !first.faint) || (first.tagged && !next.tagged)) break;
    markup.calls.push(...next.calls);
    Object.assign(markup, { rest: next.rest, broken: next.broken });
  }
  return markup;
}

function readBlock(text: string, tools: Tools): Markup | undefined {
  const [opener, fence] = FENCE_OPENER.exec(text) ?? [];
  if (!opener || !fence) return readUnfenced(text, tools);
  const inner = readSeries(text.slice(opener.length), (rest) => readUnfenced(rest, tools));
  // A plain word, such as `glob`, is the name of many a function.
  if (!inner || (inner.faint && /^[a-z]+\(/.test(text.slice(opener.length)))) return undefined;
  const rest = inner.rest.trimStart();
  // A fence that holds more than calls may be a program.
  if (!fence.startsWith(rest.slice(0, fence.length))) return { ...inner, calls: [], fenced: true };
  return { ...inner, rest: rest.slice(fence.length), fenced: true };
}

function readUnfenced(text: string, tools: Tools): Markup | undefined {
  const tagged = TAGS.some((tag) => text.startsWith(tag));
  const inner = text.replace(WRAPPER, '');
  const read = readElement(inner, tools) ?? readInvocation(inner, tools, tagged) ?? readObject(inner, tools, tagged);
  if (read && !read.broken) return { ...read, rest: read.rest.replace(WRAPPER_END, ''), tagged, fenced: false };
  const line = text.split('\n', 1)[0] ?? '';
  const onlyNamesTag =
    WORDS_AFTER_TAG.test(line) && (/>(\.\.\.|…)</.test(line) || !/<\/(tool|function)_call/.test(line));
  if (!read && (!tagged || onlyNamesTag)) return undefined;
  const close = text.lastIndexOf('</tool_call>');
  const written = close < 0 ? text : text.slice(0, close + '</tool_call>'.length);
  const calls = (read?.calls ?? []).map(({ name }) => ({ name, arguments: written }));
  return { calls, rest: '', broken: true, faint: read?.faint, tagged, fenced: false };
}

function broken(name: string | undefined, faint = false): Read {
  return { calls: name ? [{ name, arguments: '' }] : [], rest: '', broken: true, faint };
}

function toolNamed(name: string | undefined, tools: Tools): ToolSpec | undefined {
  return tools.find((tool) => tool.name.toLowerCase() === name?.toLowerCase());
}

function parametersOf(name: string, tools: Tools): Record<string, Schema | undefined> {
  return Object(toolNamed(name, tools)?.parameters.properties);
}

/** `{"name": …, "arguments": …}`, or a list of them. */
function readObject(text: string, tools: Tools, tagged: boolean): Read | undefined {
  const head = text.slice(0, HEAD_CHARS);
  if (!/^(\[\s*)?\{/.test(head)) return undefined;
  const name = NAMED.exec(head)?.[1];
  const offered = toolNamed(name, tools) !== undefined;
  if (!tagged && !offered && !/["']arguments["']\s*:/.test(head)) return undefined;
  const value = readLiteral(text);
  if (!value || /^\s*[}\]]|^,/.test(text.slice(value.end))) return broken(name, !tagged && !offered);
  const list = value.items ?? value.fields?.get('tool_calls')?.items ?? [value];
  const rest = text.slice(value.end);
  const calls = list.flatMap((item) => callIn(item, tools, tagged) ?? []);
  if (calls.length === list.length) {
    return { calls, rest, faint: !tagged && !calls.some((call) => toolNamed(call.name, tools)) };
  }
  const isDefinition = /["']description["']\s*:/.test(head);
  // A plain word, such as `glob` or `edit`, also names a package or an action in ordinary data.
  const keys = [...(list[0]?.fields?.keys() ?? [])];
  const isArgument = (key: string): boolean => ARGUMENT_FIELDS.includes(key) || key in parametersOf(name ?? '', tools);
  const isData =
    /^[a-z]+$/i.test(name ?? '') &&
    keys.length > 1 &&
    !keys.some((key) => isArgument(key) || /^(function|tool_calls)$/.test(key));
  return tagged || (offered && !isDefinition && !isData) ? { calls: [], rest } : undefined;
}

function callIn(item: Literal, tools: Tools, tagged: boolean): WrittenCall | undefined {
  const fields = item.fields?.get('function')?.fields ?? item.fields ?? new Map<string, Literal>();
  const nameField = NAME_FIELDS.find((field) => fields.has(field)) ?? '';
  const name = stringOf(fields.get(nameField));
  if (!name) return undefined;
  const parameters = parametersOf(name, tools);
  const argumentField = ARGUMENT_FIELDS.find((field) => fields.has(field)) ?? '';
  const given = fields.get(argumentField);
  // Arguments that stand beside the name are arguments still, and must not be lost.
  const beside = [...fields].filter(
    ([field]) => ![nameField, argumentField].includes(field) && (field in parameters || !/^(type|id)$/.test(field)),
  );
  if (!tagged && (beside.some(([field]) => !(field in parameters)) || (!given && beside.length === 0)))
    return undefined;
  if (given && beside.length === 0) return { name, arguments: stringOf(given) ?? given.json.replace(/^null$/, '{}') };
  if (given && (!given.fields || beside.some(([field]) => given.fields?.has(field)))) return undefined;
  return { name, arguments: objectJson([...(given?.fields ?? []), ...beside]) };
}

/** `read_file(file_path="a")`, or with one object. Arguments without names have no one reading. */
function readInvocation(text: string, tools: Tools, tagged: boolean): Read | undefined {
  const [head, bracket, name] = /^(\[?)([\w.-]{1,64})\(/.exec(text) ?? [];
  if (!head || !name || !(tagged || toolNamed(name, tools))) return undefined;
  const object = readLiteral(text, head.length);
  const closer = object?.fields && /^\s*\)/.exec(text.slice(object.end))?.[0];
  const given = object && closer ? { ...object, end: object.end + closer.length } : readFields(text, head.length, ')');
  const firstKey = /^[\s{"']*(\w+)["']?\s*[:=]/.exec(text.slice(head.length, HEAD_CHARS))?.[1] ?? '';
  const faint = !tagged && !(firstKey in parametersOf(name, tools));
  if (!given || (bracket && text[given.end] !== ']')) return broken(name, faint);
  return { calls: [{ name, arguments: given.json }], rest: text.slice(given.end).replace(/^[\];]/, ''), faint };
}

/** `<function=read_file>`, `<invoke name="read_file">` or `<read_file>`, around a tag for each parameter or an object. */
function readElement(text: string, tools: Tools): Read | undefined {
  const [head, qwen, invoked, own] =
    /^<(?:function=([^>\s]+)>|invoke name="([^"]+)">|([\w-]+)[\s>])\s*/.exec(text) ?? [];
  const name = qwen ?? invoked ?? toolNamed(own, tools)?.name;
  if (!head || !name) return undefined;
  const closer = `</${own ?? (qwen ? 'function' : 'invoke')}>`;
  const parameter = own
    ? new RegExp(`^<([\\w-]+)>(?:\\r?\\n)?(.*?)(?:\\r?\\n)?</\\1>\\s*(?=<[\\w-]+>|${closer})`, 's')
    : /^<parameter(?:=| name=")([^>\s"]+)"?>(?:\r?\n)?(.*?)(?:\r?\n)?<\/parameter>\s*(?=<parameter[= ]|<\/(?:function|invoke)>)/s;
  const schemas = parametersOf(name, tools);
  let rest = text.slice(head.length);
  const faint = own !== undefined && !((/\w+/.exec(rest)?.[0] ?? '') in schemas);
  const object = rest.startsWith('{') ? readLiteral(rest) : undefined;
  const fields = [...(object?.fields ?? [])].map(([key, { json }]): [string, { json: string }] => [key, { json }]);
  rest = rest.slice(object?.end).trimStart();
  for (let found = parameter.exec(rest); found; found = parameter.exec(rest)) {
    const [whole, key = '', value = ''] = found;
    fields.push([key, { json: typedJson(value, schemas[key]) }]);
    rest = rest.slice(whole.length);
  }
  if (!rest.startsWith(closer)) return broken(name, faint);
  return { calls: [{ name, arguments: objectJson(fields) }], rest: rest.slice(closer.length), faint };
}

interface Schema {
  type?: unknown;
  anyOf?: { type?: unknown }[];
}

/** The tags carry no types, so a value stays text wherever the schema allows text. */
function typedJson(value: string, schema: Schema | undefined): string {
  const types = [schema, ...(schema?.anyOf ?? [])].flatMap((option) => option?.type ?? []);
  const literal = types.length === 0 || types.includes('string') ? undefined : readLiteral(value);
  return literal && value.slice(literal.end).trim() === '' ? literal.json : JSON.stringify(value);
}
