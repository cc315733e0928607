import { createRequire } from 'node:module';
import type * as z from 'zod';

/** It needs all of zod, where the rest of the library needs half. So it loads a copy of its own, on first use. */
export function fromJsonSchema(schema: Record<string, unknown>): z.ZodType {
  return createRequire(import.meta.url)('zod/v4').fromJSONSchema(schema);
}
