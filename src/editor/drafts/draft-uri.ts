// A draft's file goes by the project's name under a scheme of its own. As a `file:` document it would be handed to
// linters, formatters and language servers, which run the settings and plug-ins that the agent wrote unasked.
import * as vscode from 'vscode';
import { DRAFT_SCHEME } from '../names.js';

export function draftUri(chatId: string, path: string): vscode.Uri {
  return vscode.Uri.file(path).with({ scheme: DRAFT_SCHEME, query: chatId });
}

/** The project's name for either side of a draft's diff. */
export function projectPathOf(uri: vscode.Uri): string {
  const { fsPath } = uri.with({ scheme: 'file' });
  // VS Code writes a drive letter in lower case, and a real path has it in upper case.
  return fsPath.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}
