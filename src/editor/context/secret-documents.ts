import type * as vscode from 'vscode';
import { isInside } from '../../workspace/paths.js';
import { isSecretsFile } from '../../workspace/secret-files.js';
import { pathOf } from '../workspace/documents.js';

/** By the name that it was opened under, or by the file that this name leads to. */
export function holdsSecrets(uri: vscode.Uri): boolean {
  return isSecretsFile(uri.fsPath) || isSecretsFile(pathOf(uri) ?? '');
}

/** Whether the model could read this file with no question asked. */
export function isUnguarded(folders: readonly string[], path: string): boolean {
  return !isSecretsFile(path) && folders.some((folder) => isInside(folder, path));
}

export function mayQuoteSecrets(uri: vscode.Uri, { relatedInformation = [] }: vscode.Diagnostic): boolean {
  return holdsSecrets(uri) || relatedInformation.some(({ location }) => holdsSecrets(location.uri));
}
