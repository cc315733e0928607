import * as vscode from 'vscode';
import { realPathOf } from '../../workspace/files/real-path.js';
import { Search } from '../../workspace/search/search.js';
import { Shell } from '../../workspace/shell/shell.js';
import type { Workspace } from '../../workspace/workspace.js';
import { unsavedTexts } from './documents.js';
import { EditorFiles } from './editor-files.js';
import { findRipgrep } from './ripgrep.js';
import type { UnsavedEdits } from './unsaved-edits.js';

export interface EditorWorkspace extends Workspace {
  readonly files: EditorFiles;
}

export function workspaceFolders(): string[] {
  const onDisk = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  return onDisk.map(({ uri }) => realPathOf(uri.fsPath));
}

export function editorWorkspace(outputFolder: string, unsaved: UnsavedEdits, env: NodeJS.ProcessEnv): EditorWorkspace {
  return {
    folders: workspaceFolders(),
    files: new EditorFiles(unsaved),
    search: new Search(findRipgrep, unsavedTexts),
    shell: new Shell({ env, outputFolder }),
  };
}
