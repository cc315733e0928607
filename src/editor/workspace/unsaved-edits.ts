import * as vscode from 'vscode';
import type { Chat } from '../../app/chat.js';
import type { Interceptor } from '../../engine/interceptors.js';
import { dirtyDocument, pathOf } from './documents.js';

/** Documents that hold an edit of the agent's beside the user's unsaved typing. Commands cannot see those edits. */
export class UnsavedEdits {
  readonly #documents = new Set<vscode.TextDocument>();

  add(document: vscode.TextDocument): void {
    this.#documents.add(document);
  }

  /** The documents that are still unsaved and that the user was not asked about since their last edit. */
  toOffer(): vscode.TextDocument[] {
    return [...this.#documents].filter((document) => document.isDirty && !document.isClosed);
  }

  async settle(documents: vscode.TextDocument[], save: boolean): Promise<void> {
    for (const document of documents) {
      if (save && !(await document.save()) && document.isDirty)
        throw new Error(`${document.fileName} could not be saved.`);
      this.#documents.delete(document);
    }
  }
}

/** Tells the model and the user of an edit that is in a buffer alone. */
export const markUnsavedEdits = (chat: () => Chat): Interceptor => ({
  async afterTool(_, output) {
    if (output.detail?.kind !== 'diff' || chat().draft) return output;
    const files = output.detail.files.map((file) =>
      dirtyDocument(file.path) ? { ...file, unsaved: true as const } : file,
    );
    const labels = files.filter(({ unsaved }) => unsaved).map(({ label }) => label);
    if (labels.length === 0) return output;
    const text = `${output.text}\nUnsaved, beside the user's typing: ${labels.join(', ')}. Commands see it once they save.`;
    return { ...output, text, detail: { ...output.detail, files } };
  },
});

/** Reverting a file, or closing it without saving, throws away an undo that landed in its buffer. */
export function watchUnsavedUndos(chat: Chat): vscode.Disposable {
  const recheck = ({ isDirty, isClosed, uri }: vscode.TextDocument): void => {
    if (isDirty && !isClosed) return;
    const paths = chat.journal.records.flatMap((record) => (record.type === 'undo' && record.unsaved) || []);
    // If another window holds the chat, its next turn or undo does the same.
    if (paths.length > 0 && paths.includes(pathOf(uri) ?? '')) chat.recheckUndos().catch(() => undefined);
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => recheck(document)),
    vscode.workspace.onDidCloseTextDocument(recheck),
  );
}
