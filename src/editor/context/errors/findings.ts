import type * as vscode from 'vscode';
import { mayQuoteSecrets } from '../secret-documents.js';
import type { Problem } from './problems.js';

/** Loaded documents by real path. */
export type Documents = ReadonlyMap<string, vscode.TextDocument>;

/** `unsure` problems are new as far as is known, but may be old ones or the user's. */
export interface Findings {
  sure: Problem[];
  unsure: Problem[];
}

export function problemsOf(
  path: string,
  uri: vscode.Uri,
  diagnostics: readonly vscode.Diagnostic[],
  lines: readonly string[] = [],
): Problem[] {
  return diagnostics
    .filter((diagnostic) => !mayQuoteSecrets(uri, diagnostic))
    .map(({ range: { start }, source, code, message }) => {
      const id = typeof code === 'object' ? code.value : code;
      const label = id === undefined ? '' : `${source ?? ''} ${id}`.trim();
      return { path, line: start.line + 1, source: lines[start.line] ?? '', code: label, message };
    });
}
