import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { commonEnds } from '../../workspace/files/common-ends.js';
import { DiskFiles } from '../../workspace/files/disk-files.js';
import { excerptOf } from '../../workspace/files/excerpt.js';
import type { Excerpt, LineRange } from '../../workspace/files/files.js';
import { dirtyDocument, documentAt, tabsOf } from './documents.js';
import type { UnsavedEdits } from './unsaved-edits.js';

/** Runs `write`, which resolves to the file's new text. */
type AroundWrite = (path: string, write: () => Promise<string>) => Promise<string>;

/** The editor's buffers over the disk. */
export class EditorFiles extends DiskFiles {
  aroundWrite: AroundWrite = (_, write) => write();

  constructor(private readonly unsaved: UnsavedEdits) {
    super();
  }

  override async read(path: string): Promise<string | null> {
    return dirtyDocument(path)?.getText() ?? super.read(path);
  }

  override async readLines(path: string, range: LineRange, signal?: AbortSignal): Promise<Excerpt> {
    const document = dirtyDocument(path);
    return document ? excerptOf(document.getText(), range) : super.readLines(path, range, signal);
  }

  override async checkWrite(path: string, text: string): Promise<void> {
    const document = dirtyDocument(path);
    if (!document) return super.checkWrite(path, text);
    await super.checkWrite(path, (await this.readSaved(path)) ?? '');
    if (!(await canEncode(text, document.encoding))) {
      throw new Error(`${path} is open as ${document.encoding}, which lacks some of these characters.`);
    }
  }

  override async write(path: string, text: string): Promise<string> {
    // The caller has just checked the file. What changes during the waits below must not be written over.
    const checked = await this.read(path);
    return this.aroundWrite(path, async () => {
      await this.checkWrite(path, text);
      const document = await documentAt(path);
      const version = document?.version;
      const viaDocument = document && (document.isDirty || (await this.#savesExactly(document, path, text)));
      if ((await this.read(path)) !== checked) throw changedMeanwhile(path);
      if (viaDocument && document.version === version) return this.#edit(document, path, text);
      if (document?.isDirty) throw changedMeanwhile(path);
      return super.write(path, text);
    });
  }

  async #edit(target: vscode.TextDocument, path: string, text: string): Promise<string> {
    if (target.getText() === text) return text;
    const { isDirty, version, uri } = target;
    const hadTab = tabsOf(uri).length > 0;
    if (!(await vscode.workspace.applyEdit(smallestEdit(target, text)))) {
      throw target.version === version
        ? new Error(`Not written: the editor refused to change ${path}. It may be set as read-only there.`)
        : changedMeanwhile(path);
    }
    // The editor may unload a document that has no tab at any time, and the edit then loads it anew.
    const document = target.isClosed ? await vscode.workspace.openTextDocument(uri) : target;
    // Typing is the user's to save, also when it came during the edit.
    if (isDirty || document.getText() !== text) this.unsaved.add(document);
    else if (!(await document.save()) && document.isDirty) {
      this.unsaved.add(document);
      if ((await this.readSaved(path)) !== text) {
        throw new Error(`The edit is in the editor, but ${path} could not be saved. Tell the user.`);
      }
    }
    const landed = document.getText();
    // VS Code gives a tab to a document that stays unsaved for a moment, as during a slow save.
    if (!hadTab && !document.isDirty) await vscode.window.tabGroups.close(tabsOf(uri), true);
    return landed;
  }

  /** False where a save would change bytes outside the edit: mixed line ends, a misread encoding, a stale buffer. */
  async #savesExactly(document: vscode.TextDocument, path: string, text: string): Promise<boolean> {
    const otherLineEnd = document.eol === vscode.EndOfLine.CRLF ? /\r(?!\n)|(?<!\r)\n/ : /\r/;
    const shown = document.getText();
    if (otherLineEnd.test(text) || shown !== (await super.read(path))) return false;
    const { encoding } = document;
    const [saved, encoded] = await Promise.all([readFile(path), vscode.workspace.encode(shown, { encoding })]);
    return saved.equals(encoded) && canEncode(text, encoding);
  }
}

async function canEncode(text: string, encoding: string): Promise<boolean> {
  if (encoding === 'utf8') return true;
  return (await vscode.workspace.decode(await vscode.workspace.encode(text, { encoding }), { encoding })) === text;
}

/** Leaves the cursor, folds and marks outside the change where they are. */
function smallestEdit(document: vscode.TextDocument, text: string): vscode.WorkspaceEdit {
  const oldLines = document.getText().split(/(?<=\n)/);
  const newLines = text.split(/(?<=\n)/);
  const { head, tail } = commonEnds(oldLines, newLines);
  const startOf = (line: number): vscode.Position => document.validatePosition(new vscode.Position(line, 0));
  const edit = new vscode.WorkspaceEdit();
  const range = new vscode.Range(startOf(head), startOf(oldLines.length - tail));
  edit.replace(document.uri, range, newLines.slice(head, newLines.length - tail).join(''));
  return edit;
}

function changedMeanwhile(path: string): Error {
  return new Error(`Not written: the user is changing ${path}. Read it again.`);
}
