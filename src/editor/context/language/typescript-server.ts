import * as vscode from 'vscode';

const EXTENSION = 'vscode.typescript-language-features';
const REQUEST = 'typescript.tsserverRequest';
const LANGUAGES = /^(typescript|javascript)(react)?$/;

export interface ServerDiagnostic {
  start: { line: number };
  text: string;
  code?: number;
  category: string;
  relatedInformation?: { span?: { file: string } }[];
}

interface Response<Body> {
  body?: Body;
  _serverType?: string;
}

/**
 * VS Code's own TypeScript server. It publishes errors only for tabs, and says nothing when a file stays clean.
 * Asked directly, it answers for any document, as that is at the time of asking. The command that asks is
 * undocumented: where it is missing or declines, TypeScript is treated like any other language.
 */
export class TypeScriptServer {
  #available: Promise<boolean> | undefined;

  /** Starts the extension if this is one of its documents. */
  async serves({ languageId }: vscode.TextDocument): Promise<boolean> {
    const extension = LANGUAGES.test(languageId) && vscode.extensions.getExtension(EXTENSION);
    if (!extension) return false;
    this.#available ??= Promise.resolve(extension.activate()).then(
      async () => (await vscode.commands.getCommands(true)).includes(REQUEST),
      () => false,
    );
    return this.#available;
  }

  /** Projects that use another checker, such as Flow, turn this one off. */
  async validates(document: vscode.TextDocument): Promise<boolean> {
    const settings = vscode.workspace.getConfiguration(undefined, document);
    const keys = ['js/ts.validate.enabled', `${document.languageId.replace('react', '')}.validate.enable`];
    return keys.every((key) => settings.get(key) !== false) && this.serves(document);
  }

  /** Undefined if the server gave no answer. */
  async diagnostics({ uri }: vscode.TextDocument): Promise<ServerDiagnostic[] | undefined> {
    const [syntax, meaning] = await Promise.all(
      ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'].map((name) =>
        this.#request<ServerDiagnostic[]>(name, { file: uri }),
      ),
    );
    return syntax?.body && meaning?.body && [...syntax.body, ...meaning.body];
  }

  /** Until the project is known to be loaded, a stand-in answers that sees only part of it. */
  async isPlaceholder({ uri }: vscode.TextDocument, { line, character }: vscode.Position): Promise<boolean> {
    const response = await this.#request('quickinfo', { file: uri, line: line + 1, offset: character + 1 });
    return response?._serverType === 'syntax';
  }

  async #request<Body>(name: string, args: object): Promise<Response<Body> | undefined> {
    try {
      const response = await vscode.commands.executeCommand<Response<Body> | undefined>(REQUEST, name, args);
      // The command passes on only the requests of its own list, and gives nothing for others.
      if (response === undefined) this.#available = Promise.resolve(false);
      return response;
    } catch {
      // The command goes when the user switches to the native TypeScript server.
      this.#available = undefined;
      return undefined;
    }
  }
}
