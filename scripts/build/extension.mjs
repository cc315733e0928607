import { node, shared, shellParser } from './shared.mjs';
import { useVendorFiles } from './vendor.mjs';

// Otherwise each module that imports the API would require it anew, and copy its several hundred names.
const oneVsCodeImport = {
  name: 'one-vscode-import',
  setup(bundler) {
    bundler.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'api' ? { path, external: true } : { path, namespace: 'api' },
    );
    bundler.onLoad({ filter: /./, namespace: 'api' }, () => ({ contents: `export * from 'vscode';` }));
  },
};

// The stub loads the editor by its file's name, so that activation loads the stub alone.
export const extension = {
  ...node,
  entryPoints: { extension: 'src/extension.ts', editor: 'src/editor/app.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  minify: true,
  plugins: [
    oneVsCodeImport,
    useVendorFiles,
    shellParser(`import { join } from 'node:path';
      export const RUNTIME_PATH = join(__dirname, 'parser', 'tree-sitter.cjs');`),
  ],
  // Every import() becomes a require(), which is where VS Code hands out its API and its modules that obey proxies.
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
