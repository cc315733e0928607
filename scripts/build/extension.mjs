import { node, replacing, shared, shellParser } from './shared.mjs';
import { useVendorFiles } from './vendor.mjs';

// Every module uses the banner's `vscode`. Otherwise each would require the API anew, and copy its several hundred names.
const oneVsCodeImport = replacing(
  /[\\/]src[\\/](editor[\\/].*|extension)\.ts$/,
  "import * as vscode from 'vscode';",
  '',
);

// The stub loads the editor by its file's name, so that activation loads the stub alone.
export const extension = {
  ...node,
  entryPoints: { extension: 'src/extension.ts', editor: 'src/editor/app.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  minify: true,
  banner: { js: `'use strict'; const vscode = require('vscode');` },
  plugins: [oneVsCodeImport, useVendorFiles, shellParser],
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
