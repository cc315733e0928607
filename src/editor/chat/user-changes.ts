import * as vscode from 'vscode';
import type { Session } from '../../engine/session.js';
import { realPathOf } from '../../workspace/files/real-path.js';

/** Tells a session what the user saves, makes, deletes and renames, so that undo never takes it for a command's work. */
export function watchUserChanges(session: Session): vscode.Disposable {
  const note = (moment: 'before' | 'after', uris: readonly vscode.Uri[]): void => {
    for (const { scheme, fsPath } of uris) if (scheme === 'file') session.noteUserChange(realPathOf(fsPath), moment);
  };
  const bothEnds = ({ files }: vscode.FileRenameEvent): vscode.Uri[] =>
    files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);
  const { workspace } = vscode;
  return vscode.Disposable.from(
    workspace.onWillSaveTextDocument(({ document }) => note('before', [document.uri])),
    workspace.onDidSaveTextDocument(({ uri }) => note('after', [uri])),
    workspace.onWillSaveNotebookDocument(({ notebook }) => note('before', [notebook.uri])),
    workspace.onDidSaveNotebookDocument(({ uri }) => note('after', [uri])),
    workspace.onWillCreateFiles(({ files }) => note('before', files)),
    workspace.onDidCreateFiles(({ files }) => note('after', files)),
    workspace.onWillDeleteFiles(({ files }) => note('before', files)),
    workspace.onDidDeleteFiles(({ files }) => note('after', files)),
    workspace.onWillRenameFiles((event) => note('before', bothEnds(event))),
    workspace.onDidRenameFiles((event) => note('after', bothEnds(event))),
  );
}
