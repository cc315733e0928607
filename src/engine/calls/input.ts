// Fits a call's arguments to its tool. What has one reading is mended, and nothing is dropped that could matter.
import { isDeepStrictEqual } from 'node:util';
import { LargeInteger } from '../../models/exact-json.js';
import { isObject } from '../../models/json.js';
import { type ArgumentMapping, isSameName, mappingOf } from '../../tools/other-arguments.js';
import { jsonSchemaOf, type Tool } from '../../tools/tool.js';
import { type Arguments, quotedName, readJson, type WrittenArguments } from './parse.js';

type Schema = Record<string, unknown>;

const MAX_FAULTS = 10;
const MAX_OTHER_NAMES = 100;

/** Throws what the model must fix. */
export function inputFor(tool: Tool, written: WrittenArguments): Arguments {
  const args = fit(written.values, [tool.accepts ?? jsonSchemaOf(tool.schema)], [], tool) as Arguments;
  const { data, error } = tool.schema.safeParse(tool.mendArguments?.(args, written.sources) ?? args);
  if (!error) return data as Arguments;
  throw invalid(
    tool,
    error.issues.map(({ path, message }) => `${path.join('.') || 'arguments'}: ${message}`),
  );
}

function invalid({ name }: Tool, faults: string[]): Error {
  return new Error(
    `Invalid arguments for ${name}. ${faults.slice(0, MAX_FAULTS).join('; ')}. Fix them and call it again.`,
  );
}

/** `schemas` are alternatives. */
function fit(given: unknown, schemas: unknown[], path: string[], tool: Tool): unknown {
  const forms = schemas.flatMap(formsOf);
  const value = withRightType(given, forms);
  const fitting = forms.filter((form) => allows(form, value));
  if (Array.isArray(value)) {
    const items = fitting.map((form) => form.items);
    return value.map((item, index) => fit(item, items, [...path, String(index)], tool));
  }
  return typeOf(value) === 'object' && fitting.length > 0 ? fitObject(value as Arguments, fitting, path, tool) : value;
}

function fitObject(given: Arguments, forms: Schema[], path: string[], tool: Tool): Arguments {
  const names = [...new Set(forms.flatMap((form) => Object.keys(propertiesOf(form))))];
  const isOwn = !tool.accepts;
  const listsNames = (form: Schema): boolean =>
    Object.keys(propertiesOf(form)).length > 0 || (isOwn && 'properties' in form);
  const isOpen = forms.some((form) => form.additionalProperties ?? !listsNames(form));
  const label = (name: string): string => quotedName([...path, name].join('.'));
  const fitted = new Map<string, { key: string; value: unknown }>();
  const others: [string, ArgumentMapping | undefined][] = [];

  for (const [key, raw] of Object.entries(given)) {
    // To another's tool, null can mean "clear this".
    if (raw === null && isOwn) continue;
    const name =
      isOpen || names.includes(key)
        ? key
        : (respelled(key, names) ?? (isOwn ? mappingOf(key, tool.otherArguments) : undefined));
    if (typeof name !== 'string' || !(isOpen || names.includes(name))) {
      if (others.push([key, name]) > MAX_OTHER_NAMES) throw invalid(tool, [`It takes only: ${names.join(', ')}`]);
      continue;
    }
    const schemas = forms.map((form) =>
      Object.hasOwn(propertiesOf(form), name)
        ? propertiesOf(form)[name]
        : (form.additionalProperties ?? !names.includes(name)),
    );
    const value = fit(raw, schemas, [...path, name], tool);
    const earlier = fitted.get(name);
    if (earlier && !isDeepStrictEqual(earlier.value, value)) {
      throw invalid(tool, [
        `${label(earlier.key)} and ${label(key)} differ, but mean the same. Give only ${label(name)}`,
      ]);
    }
    fitted.set(name, { key, value });
  }

  const args = Object.fromEntries([...fitted].map(([name, { value }]) => [name, value]));
  const unknown: string[] = [];
  for (const [key, mapping] of others) {
    const change = typeof mapping === 'function' && mapping(given[key], args);
    if (change) Object.assign(args, change);
    else unknown.push(key);
  }
  if (unknown.length === 0) return args;
  const refused = unknown.slice(0, MAX_FAULTS).map(label).join(', ');
  throw invalid(tool, [`Nothing was run, as it does not take ${refused}. It takes: ${names.join(', ') || 'none'}`]);
}

function respelled(key: string, names: string[]): string | undefined {
  const [name, rival] = names.filter((name) => isSameName(name, key));
  return rival === undefined ? name : undefined;
}

/** Mends "20" for 20, the JSON text of a list for the list, and a long id without its quotes. */
function withRightType(value: unknown, forms: Schema[]): unknown {
  const isAllowed = (value: unknown): boolean => forms.some((form) => allows(form, value));
  if (isAllowed(value)) return value;
  if (value instanceof LargeInteger) return isAllowed(value.digits) ? value.digits : value;
  if (typeof value !== 'string') return value;
  try {
    const meant = readJson(value.replace(/^(?:true|false)$/i, (word) => word.toLowerCase())).value;
    return isAllowed(meant) ? meant : value;
  } catch {
    return value;
  }
}

/** The plain schemas that `schema` allows a choice of. What cannot be told allows anything. */
function formsOf(schema: unknown): Schema[] {
  if (schema === false) return [];
  if (!isObject(schema)) return [{}];
  const { anyOf, oneOf, allOf, ...own } = schema;
  const parts = [anyOf, oneOf, allOf].filter(Array.isArray).flat().flatMap(formsOf);
  if (parts.length === 0) return [own];
  return parts.map((part) => ({ ...own, ...part, properties: { ...propertiesOf(own), ...propertiesOf(part) } }));
}

function propertiesOf({ properties }: Schema): Schema {
  return isObject(properties) ? properties : {};
}

function allows({ type }: Schema, value: unknown): boolean {
  return type === undefined || [type].flat().some((name) => (name === 'integer' ? 'number' : name) === typeOf(value));
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (value instanceof LargeInteger) return 'number';
  return Array.isArray(value) ? 'array' : typeof value;
}
