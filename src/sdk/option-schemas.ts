// What the checks of both APIs' options share.

import * as z from 'zod';
import { checkRule } from '../permissions/rules.js';
import { builtinDeclarations } from '../tools/builtin.js';

export function text(): z.ZodString {
  return z.string().regex(/\S/, 'expected some text');
}

export function name(): z.ZodString {
  return z.string().trim().min(1, 'expected a name');
}

export function callback<Callback>(): z.ZodType<Callback> {
  return z.custom<Callback>((value) => typeof value === 'function', 'expected a function');
}

export function rules(): z.ZodType<string[]> {
  const rule = name().superRefine((value, context) => {
    const fault = checkRule(value, builtinDeclarations());
    if (fault) context.addIssue(fault);
  });
  return z.array(rule);
}

/** Throws one line that starts with `lead` and names each option at fault. */
export function parseOptions<Options>(schema: z.ZodType<Options>, given: unknown, lead = 'Invalid'): Options {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  throw new Error(`${lead} ${result.error.issues.flatMap(describe).join('; ')}`);
}

function describe(issue: z.core.$ZodIssue): string[] {
  if (issue.code !== 'unrecognized_keys') return [`${issue.path.join('.') || 'options'}: ${issue.message}`];
  return issue.keys.map((key) => `${[...issue.path, key].join('.')}: Deckhand has no such option`);
}
