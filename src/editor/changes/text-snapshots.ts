import { createHash } from 'node:crypto';
import * as vscode from 'vscode';

export const SNAPSHOT_SCHEME = 'deckhand-before';

/** Read-only documents that hold what a file was. */
export class TextSnapshots implements vscode.Disposable {
  readonly #texts = new Map<string, string>();
  readonly #provider = vscode.workspace.registerTextDocumentContentProvider(SNAPSHOT_SCHEME, {
    provideTextDocumentContent: (uri) => this.#texts.get(uri.query),
  });

  /** The query begins with `owner`, if there is one. */
  of(path: string, text: string, owner = ''): vscode.Uri {
    const query = `${owner}:${createHash('sha256').update(text).digest('hex')}`;
    this.#texts.set(query, text);
    return vscode.Uri.file(path).with({ scheme: SNAPSHOT_SCHEME, query });
  }

  dispose(): void {
    this.#provider.dispose();
  }
}
