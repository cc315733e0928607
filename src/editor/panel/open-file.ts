import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { workspaceFolders } from '../workspace/documents.js';

/** Opens a path from the transcript. A model may name a file by a part of its path, so a miss goes to Quick Open. */
export function openFile(path: string, line: number | undefined): Thenable<unknown> {
  // Even a look at a network path would send the user's credentials to its host.
  const candidates = /^[/\\]{2}/.test(path) ? [] : [...workspaceFolders(), '/'].map((folder) => resolve(folder, path));
  for (const candidate of candidates) {
    const stats = statSync(candidate, { throwIfNoEntry: false });
    const uri = vscode.Uri.file(candidate);
    if (stats?.isDirectory()) return vscode.commands.executeCommand('revealInExplorer', uri);
    const at = new vscode.Position(Math.max(0, (line ?? 1) - 1), 0);
    if (stats)
      return vscode.commands.executeCommand(
        'vscode.open',
        uri,
        line ? { selection: new vscode.Range(at, at) } : undefined,
      );
  }
  // Quick Open reads a leading sign or word as a kind of search, such as > for commands.
  const name = path.replace(/^\W+/, '').replaceAll(' ', '');
  return vscode.commands.executeCommand('workbench.action.quickOpen', line ? `${name}:${line}` : name);
}
