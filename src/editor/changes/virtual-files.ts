// What the file systems behind Deckhand's editable diffs share.
import * as vscode from 'vscode';

export async function bytesThatReadAs(text: string, uri: vscode.Uri): Promise<Uint8Array> {
  const plain = Buffer.from(text);
  // A BOM overrules `files.encoding`, but shows in the status bar.
  const read = await vscode.workspace.decode(plain, { uri }).then(undefined, () => undefined);
  return read === plain.toString() ? plain : Buffer.from(`\uFEFF${text}`);
}

/**
 * Leaves a document's text as it is and makes it count as saved, without a save, which would run formatters. No API
 * does this, but VS Code does it to a file before deleting it. The file system must refuse the deletion itself.
 */
export async function markClean(uri: vscode.Uri): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.deleteFile(uri);
  await vscode.workspace.applyEdit(edit);
}

export function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
