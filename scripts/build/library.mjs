import { node, shellParser } from './shared.mjs';

export const library = {
  ...node,
  entryPoints: { index: 'src/index.ts', cli: 'src/cli/main.ts' },
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  external: ['@vscode/ripgrep'],
  // The parser is imported on first use, so its code is always in a chunk.
  plugins: [
    shellParser(`import { fileURLToPath } from 'node:url';
      export const RUNTIME_PATH = fileURLToPath(new URL('../parser/tree-sitter.cjs', import.meta.url));`),
  ],
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);",
  },
};

export const sdkServer = {
  ...node,
  entryPoints: { 'sdk-server': 'src/mcp/sdk-server.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
};
