import * as z from 'zod';
import {
  type CLIMcpServerConfig,
  isSdkMcpServerConfig,
  type McpServerConfig,
  type SDKMcpServerConfig,
} from './config-types.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const unknownKeys: z.core.$ZodObjectParams = {
  error: (issue) =>
    issue.code === 'unrecognized_keys'
      ? `${issue.keys.map((key) => `"${key}"`).join(', ')} is not supported` +
        (issue.keys.includes('type') ? '. Give command for stdio, httpUrl for streamable HTTP, or url for SSE' : '')
      : undefined,
};

// Both are lazy because most programs start with no server, and a schema takes time to build.
const externalServer = z.lazy(() => {
  const address = z.url({ protocol: /^https?$/, error: 'expected an http or https address' });
  const strings = z.record(z.string(), z.string());
  return z
    .strictObject(
      {
        command: z.string().min(1).optional(),
        args: z.array(z.string()).optional(),
        env: strings.optional(),
        cwd: z.string().optional(),
        httpUrl: address.optional(),
        url: address.optional(),
        headers: strings.optional(),
        timeout: z.number().positive().max(LONGEST_TIMER_MS).optional(),
        trust: z.boolean().optional(),
        includeTools: z.array(z.string()).optional(),
        excludeTools: z.array(z.string()).optional(),
        description: z.string().optional(),
      },
      unknownKeys,
    )
    .superRefine((config, context) => {
      if ([config.command, config.httpUrl, config.url].filter(Boolean).length !== 1) {
        return context.addIssue('give exactly one of command, httpUrl and url');
      }
      for (const key of config.command ? (['headers'] as const) : (['args', 'env', 'cwd'] as const)) {
        if (config[key] === undefined || Object.keys(config[key]).length === 0) continue;
        context.addIssue({
          code: 'custom',
          path: [key],
          message: `needs ${config.command ? 'httpUrl or url' : 'command'}`,
        });
      }
    });
});

const inProcessServer = z.lazy(() =>
  z.strictObject(
    {
      type: z.literal('sdk'),
      name: z.string().min(1),
      instance: z.custom<SDKMcpServerConfig['instance']>(
        (value) => typeof (value as { connect?: unknown } | null)?.connect === 'function',
        'expected an MCP server, with a connect method',
      ),
    },
    unknownKeys,
  ),
);

/** Not a union, whose error would not say which field is wrong. */
export const mcpServerSchema: z.ZodType<McpServerConfig> = z.custom<McpServerConfig>().transform((config, context) => {
  const result = (isSdkMcpServerConfig(config) ? inProcessServer : externalServer).safeParse(config);
  for (const { path, message } of result.error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
  return result.data ?? z.NEVER;
});

/** Checks the settings of a server outside this process. */
export function externalConfig(value: unknown): CLIMcpServerConfig {
  return parseOrExplain(externalServer, value);
}

/** Throws one line that names each wrong field. */
export function parseOrExplain<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw new Error(faults.join('; '));
}
