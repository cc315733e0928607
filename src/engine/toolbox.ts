import * as z from 'zod';
import type { ToolSpec } from '../models/model.js';
import type { ToolCall } from '../protocol/entries.js';
import type { Tool, ToolKind } from '../tools/tool.js';
import { parseArguments } from './calls/parse.js';
import { textTokens } from './context/size.js';

/** Making a JSON Schema is slow, and every turn of every session needs the same few. */
const jsonSchemas = new WeakMap<z.ZodType, ToolSpec['parameters']>();

/** The tools on offer in a conversation. */
export class Toolbox {
  readonly specs: readonly ToolSpec[];
  /** An estimate of what the specs add to each request. */
  readonly tokens: number;
  readonly #tools: Map<string, Tool>;

  /** A tool that is not offered is still known, so that a call to it is denied and not called a mistake. */
  constructor(tools: readonly Tool[], isOffered: (name: string) => boolean) {
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
    this.specs = tools
      .filter(({ name }) => isOffered(name))
      .map(({ name, description, schema, parameters }) => ({
        name,
        description,
        parameters: parameters ?? jsonSchemaOf(schema),
      }));
    this.tokens = textTokens(JSON.stringify(this.specs));
  }

  get names(): string[] {
    return this.specs.map(({ name }) => name);
  }

  get(name: string): Tool {
    const tool = this.#tools.get(name);
    if (!tool) throw new Error(`There is no tool named "${name}". The tools are: ${this.names.join(', ')}.`);
    return tool;
  }

  kindOf(call: ToolCall): ToolKind {
    const tool = this.#tools.get(call.name);
    return tool?.kindOf?.(parseArguments(call.arguments) ?? {}) ?? tool?.kind ?? 'act';
  }
}

/** Leaves out what costs tokens on every request and tells the model nothing. */
function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const known = jsonSchemas.get(schema);
  if (known) return known;
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      for (const bound of ['minimum', 'maximum', 'exclusiveMinimum', 'minLength'] as const) delete jsonSchema[bound];
    },
  });
  jsonSchemas.set(schema, parameters);
  return parameters;
}
