import * as vscode from 'vscode';
import { hiddenChanges } from '../../changes/hunks.js';
import { withoutBom } from '../../workspace/files/encoding.js';

const DELAY_MS = 100;
const MAX_NOTES = 2000;

/** Marks the changes of white space that the diff editor hides by default. */
export class WhiteSpaceNotes implements vscode.Disposable {
  readonly #type = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('diffEditor.insertedLineBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.modifiedForeground'),
    after: { color: new vscode.ThemeColor('descriptionForeground'), fontStyle: 'italic', margin: '0 0 0 2em' },
  });
  readonly #subscriptions = vscode.Disposable.from(
    this.#type,
    vscode.window.onDidChangeVisibleTextEditors(() => this.#drawSoon()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.textsAt(document) && this.#drawSoon()),
  );
  #timer: NodeJS.Timeout | undefined;

  /** `textsAt` gives the exact texts of the diff whose right side a document is. */
  constructor(private readonly textsAt: (document: vscode.TextDocument) => [left: string, right: string] | undefined) {}

  dispose(): void {
    clearTimeout(this.#timer);
    this.#subscriptions.dispose();
  }

  #drawSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      for (const editor of vscode.window.visibleTextEditors) this.#draw(editor);
    }, DELAY_MS);
  }

  #draw(editor: vscode.TextEditor): void {
    const { document } = editor;
    const texts = this.textsAt(document);
    if (!texts) return;
    const notes = [...hiddenChanges(texts[0], withoutBom(texts[1]))];
    // Each note with a text of its own costs the editor a style rule.
    const decorations = notes.map(([line, contentText], index) => ({
      range: document.validateRange(new vscode.Range(line, 0, line, Number.MAX_SAFE_INTEGER)),
      renderOptions: index < MAX_NOTES ? { after: { contentText } } : undefined,
    }));
    editor.setDecorations(this.#type, decorations);
  }
}
