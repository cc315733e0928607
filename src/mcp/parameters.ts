// A provider refuses the whole request over one schema that it dislikes, so each is rebuilt from what all accept.
import { exactJson } from '../models/exact-json.js';
import { isObject } from '../models/json.js';

type Schema = Record<string, unknown>;
export type Parameters = Schema & { type: 'object'; properties: Record<string, Schema> };

const MAX_NODES = 5000;
const MAX_DEPTH = 64;
const MAX_CHARS = 500_000;
const TYPES: unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const COMBINERS = ['anyOf', 'oneOf', 'allOf'] as const;
/** Without patterns and lengths: a local server compiles those into its grammar, and can fail on them. */
const PLAIN_KEYWORDS: Record<string, string> = {
  description: 'string',
  format: 'string',
  minimum: 'number',
  maximum: 'number',
  exclusiveMinimum: 'number',
  exclusiveMaximum: 'number',
  multipleOf: 'number',
  minItems: 'number',
  maxItems: 'number',
  uniqueItems: 'boolean',
};

/** An object schema with `properties`, no `$ref` and no combiner at the top. The server still checks each call. */
export function portableParameters(inputSchema: unknown): Parameters {
  const root = isObject(inputSchema) ? inputSchema : {};
  let [nodes, chars] = [0, 0];

  const rebuild = (node: unknown, trail: unknown[]): Schema => {
    if (++nodes > MAX_NODES || trail.length > MAX_DEPTH) throw new Error('its schema is too large');
    if (!isObject(node)) return {};
    if (trail.includes(node)) return node.type === 'object' ? { type: 'object' } : {};
    const child = (value: unknown): Schema => rebuild(value, [...trail, node]);
    const keywords = plainKeywords(node);
    chars += exactJson([keywords, node.required, Object.keys(node.properties ?? {})]).length;
    if (chars > MAX_CHARS) throw new Error('its schema is too large');
    const schema = { ...(typeof node.$ref === 'string' && child(resolve(root, node.$ref))), ...keywords };
    if (isObject(node.properties)) {
      const entries = Object.entries(node.properties).map(([name, value]) => [name, child(value)]);
      schema.properties = { ...(schema.properties as Schema), ...Object.fromEntries(entries) };
    }
    if (Array.isArray(node.required)) {
      schema.required = [...new Set(node.required)].filter((name) => typeof name === 'string');
    }
    const others = node.patternProperties ? true : node.additionalProperties;
    if (others !== undefined) schema.additionalProperties = typeof others === 'boolean' ? others : child(others);
    const tuple = [node.prefixItems, node.items].find(isList);
    if (tuple) schema.items = { anyOf: tuple.map(child) };
    else if (node.items !== undefined) schema.items = child(node.items);
    else if ([schema.type].flat().includes('array')) schema.items ??= {};
    for (const combiner of COMBINERS) if (isList(node[combiner])) schema[combiner] = node[combiner].map(child);
    return schema;
  };

  return flattened(rebuild(root, []));
}

/**
 * What a call may hold. JSON Schema allows names that it does not list, but the usual servers and validators drop them
 * without a word. So they pass only if the schema says so, or does not list its names in a way that is understood.
 */
export function acceptedArguments(inputSchema: unknown, parameters = portableParameters(inputSchema)): Schema {
  const root = isObject(inputSchema) ? inputSchema : {};
  const listsNames = isObject(root.properties) || Object.keys(parameters.properties).length > 0;
  const hasMore = ['if', 'dependentSchemas', 'dependencies', 'unevaluatedProperties'].some((keyword) => root[keyword]);
  return { additionalProperties: hasMore || !listsNames, ...parameters };
}

function plainKeywords(node: Schema): Schema {
  const schema: Schema = {};
  const types = [...new Set([node.type].flat())].filter((type) => TYPES.includes(type));
  if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;
  for (const [keyword, type] of Object.entries(PLAIN_KEYWORDS)) {
    const value = node[keyword];
    // zod states these bounds for every integer.
    if (typeof value === type && Math.abs(value as number) !== Number.MAX_SAFE_INTEGER) schema[keyword] = value;
  }
  if (isList(node.enum)) schema.enum = node.enum;
  else if (node.const !== undefined) schema.enum = [node.const];
  if (node.default !== undefined) schema.default = node.default;
  return schema;
}

/** Merges the branches of a combiner. A property that differs among them may take any of its forms. */
function flattened(schema: Schema): Parameters {
  const forms = new Map<string, Map<string, Schema>>();
  const all = ((schema.allOf ?? []) as Schema[]).map(flattened);
  const some = ([schema.anyOf ?? [], schema.oneOf ?? []].flat() as Schema[]).map(flattened);
  for (const part of [schema, ...all, ...some]) {
    for (const [name, form] of Object.entries((part.properties ?? {}) as Record<string, Schema>)) {
      forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
    }
  }
  const requires = (name: string) => (part: Schema) => (part.required as string[] | undefined)?.includes(name);
  const required = [...forms.keys()].filter(
    (name) => [schema, ...all].some(requires(name)) || (some.length > 0 && some.every(requires(name))),
  );
  const properties = [...forms].map(([name, ways]) => {
    const anyOf = [...ways.values()];
    return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }];
  });
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
    ...(Boolean(schema.additionalProperties) && { additionalProperties: schema.additionalProperties }),
  };
}

/** Follows a pointer inside the schema. Anything else is never fetched, and so allows any value. */
function resolve(root: Schema, reference: string): unknown {
  const [start, ...steps] = reference.split('/');
  return steps
    .map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<unknown>((node, step) => (node as Schema | undefined)?.[step], start === '#' ? root : undefined);
}

function isList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.length > 0;
}
