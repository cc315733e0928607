import { createRequire } from 'node:module';
import * as z from 'zod';
import { messageOf } from '../../protocol/failure.js';
import type { IToolSchema } from './provider-types.js';

export interface IToolResult {
  success: boolean;
  /** Text reaches the model as it is, and anything else as JSON. */
  data?: unknown;
  error?: string;
}

export interface IToolExecutionContext {
  toolName: string;
  parameters: Record<string, unknown>;
  /** Fires on `abort()` and `shutdown()`. */
  signal: AbortSignal;
}

export interface IFunctionTool {
  readonly schema: IToolSchema;
  execute(args: Record<string, unknown>, context?: IToolExecutionContext): Promise<IToolResult>;
}

/** The part of a Zod 4 schema that is needed, so that the caller's own copy of Zod fits. */
export interface ZodSchemaOf<Args> {
  _zod: { output: Args };
}

type ToolFunction<Args> = (args: Args, context?: IToolExecutionContext) => unknown;

/** `parameters` is the JSON Schema of an object. `run` gets only arguments that fit it. */
export function createFunctionTool<Args = Record<string, unknown>>(
  name: string,
  description: string,
  parameters: Record<string, unknown>,
  run: ToolFunction<Args>,
): IFunctionTool {
  try {
    return checkedTool({ name, description, parameters }, fromJsonSchema(parameters), run);
  } catch (error) {
    throw new Error(
      `Invalid parameters of ${name}: ${messageOf(error)}. A plain { schema, execute } takes any schema.`,
    );
  }
}

/** `run` gets what `schema` makes of the arguments. */
export function createZodFunctionTool<Args>(
  name: string,
  description: string,
  schema: ZodSchemaOf<Args>,
  run: ToolFunction<Args>,
): IFunctionTool {
  if (!schema?._zod)
    throw new Error(`Invalid schema of ${name}: expected one of Zod 4. With Zod 3.25, import "zod/v4".`);
  const checker = schema as z.ZodType;
  const { $schema: _, ...parameters } = z.toJSONSchema(checker, { io: 'input' });
  return checkedTool({ name, description, parameters }, checker, run);
}

function checkedTool<Args>(schema: IToolSchema, checker: z.ZodType, run: ToolFunction<Args>): IFunctionTool {
  return {
    schema,
    async execute(args, context) {
      const { data, error } = await z.safeParseAsync(checker, args);
      if (error) return { success: false, error: `Invalid arguments for ${schema.name}.\n${z.prettifyError(error)}` };
      return { success: true, data: await run(data as Args, context) };
    },
  };
}

/** It needs all of zod, where the rest of the library needs half. So it loads a copy of its own, on first use. */
function fromJsonSchema(schema: Record<string, unknown>): z.ZodType {
  return createRequire(import.meta.url)('zod/v4').fromJSONSchema(schema);
}
