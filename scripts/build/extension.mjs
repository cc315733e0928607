import { node, shared, shellParser } from './shared.mjs';

// Keeps the editor out of the stub's bundle, so that activation loads the stub alone.
const lazyEditor = {
  name: 'lazy-editor',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/editor\/app\.js$/ }, () => ({ path: './editor.cjs', external: true }));
  },
};

export const extension = {
  ...node,
  entryPoints: { extension: 'src/extension.ts', editor: 'src/editor/app.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  minify: true,
  external: ['vscode'],
  plugins: [
    lazyEditor,
    shellParser(`import { join } from 'node:path';
      export const RUNTIME_PATH = join(__dirname, 'parser', 'tree-sitter.cjs');`),
  ],
  supported: { 'dynamic-import': false },
};

export const panel = {
  ...shared,
  entryPoints: { panel: 'webview/main.tsx' },
  outdir: 'dist/webview',
  format: 'esm',
  target: 'es2023',
  minify: true,
  loader: { '.ttf': 'file' },
};
