import { createRequire } from 'node:module';

/** The SDK's server class. By `require`, which is both synchronous and late. */
export function loadMcpServer<Server>(): new (info: { name: string; version: string }, options: object) => Server {
  return createRequire(import.meta.url)('@modelcontextprotocol/sdk/server/mcp.js').McpServer;
}
