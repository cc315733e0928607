import * as vscode from 'vscode';
import { documentsInTabs } from '../../workspace/documents.js';
import { TypeScriptServer } from './typescript-server.js';

/** How long after an edit its errors are waited for. */
export const CHECK_MS = 20_000;
/** Some checkers say nothing about a file that stays clean. One that kept the user waiting for that gets less time. */
const SILENT_CHECK_MS = 3000;

/** What this window has learnt about its language servers. */
export class Languages implements vscode.Disposable {
  readonly typescript = new TypeScriptServer();
  /** The languages whose server has answered a question about symbols. */
  readonly started = new Set<string>();
  readonly #reporting = new Set<string>();
  readonly #silent = new Set<string>();
  /** When each document was loaded or changed, if no checker has spoken of it since. */
  readonly #unchecked = new Map<string, number>();
  readonly #subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(({ uri }) => this.#unchecked.set(uri.toString(), Date.now())),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.#unchecked.delete(uri.toString())),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.#unchecked.set(document.uri.toString(), Date.now());
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      const spokenOf = new Set(uris.map(String));
      for (const key of spokenOf) this.#unchecked.delete(key);
      for (const { uri, languageId } of vscode.workspace.textDocuments) {
        if (spokenOf.has(uri.toString()) && errorsIn(uri).length > 0) this.#reporting.add(languageId);
      }
    }),
  );

  /** Whether some extension runs code for this language. Colouring alone needs none. */
  hasServer({ languageId }: vscode.TextDocument): boolean {
    return vscode.extensions.all.some(({ packageJSON: { main, browser, activationEvents, contributes } }) => {
      const declares = contributes?.languages?.some(({ id }: { id: string }) => id === languageId);
      return (main || browser) && (declares || activationEvents?.includes(`onLanguage:${languageId}`));
    });
  }

  hasChecker(document: vscode.TextDocument): boolean {
    const { languageId, uri } = document;
    if (this.#reporting.has(languageId) || errorsIn(uri).length > 0) return true;
    const unvalidated = !vscode.workspace.getConfiguration('markdown', document).get('validate.enabled');
    return languageId !== 'plaintext' && !(languageId === 'markdown' && unvalidated) && this.hasServer(document);
  }

  /** Whether the published errors can be taken for all that the present text has. */
  isChecked(document: vscode.TextDocument): boolean {
    const since = this.#unchecked.get(document.uri.toString()) ?? 0;
    return Date.now() - since > CHECK_MS && documentsInTabs().includes(document);
  }

  patienceWith(languageId: string): number {
    return this.#silent.has(languageId) ? SILENT_CHECK_MS : CHECK_MS;
  }

  noteSilence(languageId: string): void {
    this.#silent.add(languageId);
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }
}

export function errorsIn(uri: vscode.Uri): vscode.Diagnostic[] {
  return vscode.languages.getDiagnostics(uri).filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error);
}
