import type * as z from 'zod';
import { isObject, parseJson } from '../../models/json.js';
import type { Tool } from '../../tools/tool.js';

type Arguments = Record<string, unknown>;
type Issue = z.core.$ZodIssue;

/** Undefined unless `text` is a JSON object. Broken JSON is never repaired: half a file must not be written. */
export function parseArguments(text: string): Arguments | undefined {
  const value = text.trim() === '' ? {} : parseJson(text);
  return isObject(value) ? value : undefined;
}

/** Checks arguments against the tool's schema, and throws what the model must fix. */
export function parseInput(tool: Tool, args: Arguments): Arguments {
  let result = tool.schema.safeParse(args);
  if (!result.success) result = tool.schema.safeParse(coerced(args, result.error.issues));
  if (result.success) return result.data as Arguments;
  const faults = result.error.issues.map(({ path, message }) => `${path.join('.') || 'arguments'}: ${message}`);
  throw new Error(`Invalid arguments for ${tool.name}. ${faults.join('; ')}. Fix them and call it again.`);
}

/** Mends the values whose type is wrong but whose meaning is plain, such as "20" for 20, or null for absent. */
function coerced(args: Arguments, issues: Issue[]): Arguments {
  const copy = structuredClone(args);
  for (const issue of issues) {
    const key = issue.path.at(-1) as string | undefined;
    const holder = issue.path
      .slice(0, -1)
      .reduce<Arguments | undefined>((value, step) => value?.[step as string] as Arguments, copy);
    if (key === undefined || !holder) continue;
    const value = holder[key];
    if (value === null) delete holder[key];
    else if (typeof value === 'string' && issue.code === 'invalid_type') holder[key] = parseJson(value) ?? value;
  }
  return copy;
}
