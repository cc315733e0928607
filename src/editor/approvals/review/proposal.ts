import * as vscode from 'vscode';
import { type Hunk, hunksOf, plainText, withExactLines } from '../../../changes/hunks.js';
import { withoutBom } from '../../../workspace/files/encoding.js';
import { type ProposalFiles, proposalUri } from './proposal-files.js';
import { closeProposalTabs, proposalTabs } from './proposal-tabs.js';

const CLEAN_AFTER_MS = 200;

/** A diff tab whose right side the user can change. */
export class Proposal {
  readonly left: vscode.Uri;
  readonly right: vscode.Uri;
  readonly before: string;
  readonly #after: string;
  /** The right side. It outlasts the tab. */
  #shown: string;
  #cleaning: NodeJS.Timeout | undefined;

  constructor(
    path: string,
    before: string,
    readonly after: string,
    private readonly files: ProposalFiles,
  ) {
    this.left = proposalUri(path);
    this.right = proposalUri(path);
    this.before = withoutBom(before);
    this.#after = withoutBom(after);
    this.#shown = this.#after;
  }

  get tabs(): vscode.Tab[] {
    return proposalTabs((uri) => this.owns(uri));
  }

  /** The group in which it can be seen now. */
  get visibleIn(): vscode.TabGroup | undefined {
    return this.tabs.find(({ isActive }) => isActive)?.group;
  }

  get hunks(): Hunk[] {
    return hunksOf(this.before, this.#shown);
  }

  owns(uri: vscode.Uri | undefined): boolean {
    return uri !== undefined && [this.left.query, this.right.query].includes(uri.query);
  }

  editorOf(uri: vscode.Uri): vscode.TextEditor | undefined {
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    return editors.find((editor) => editor?.document.uri.query === uri.query);
  }

  /** The right side as the user has left it, with each line's own line end. */
  text(): string {
    const shown = this.#shown;
    if (plainText(shown) === plainText(this.#after)) return this.after;
    const bom = this.after.slice(0, this.after.length - this.#after.length);
    if (plainText(shown) === plainText(this.before)) return bom + this.before;
    return bom + withExactLines(shown, [this.before, this.#after]);
  }

  /** The right side does not stay unsaved, or an automatic save would trim and format it. */
  noteChange(document: vscode.TextDocument): void {
    if (document.uri.query !== this.right.query) return;
    this.#shown = document.getText();
    clearTimeout(this.#cleaning);
    this.#cleaning = setTimeout(() => document.isDirty && this.files.markClean(this.right), CLEAN_AFTER_MS);
  }

  /** Gives the diff's files their texts, for the next time that VS Code reads them. */
  async store(): Promise<void> {
    await Promise.all([this.files.put(this.left, this.before, false), this.files.put(this.right, this.#shown, true)]);
  }

  async open(title: string, options: vscode.TextDocumentShowOptions): Promise<void> {
    if (this.tabs.length === 0) await this.store();
    const line = this.hunks[0]?.right.start ?? 0;
    const selection = this.tabs.length === 0 ? new vscode.Range(line, 0, line, 0) : undefined;
    // Without `override`, an SVG or a notebook opens in its own kind of editor, which shows no text.
    const all = { ...options, preview: false, selection, override: false };
    await new Promise((resolve, reject) => {
      // The command never ends if its tab is closed or covered while the diff is being computed.
      let appeared = this.visibleIn !== undefined;
      const watch = vscode.window.tabGroups.onDidChangeTabs(() => {
        if (this.visibleIn) appeared = true;
        else if (appeared) resolve(watch.dispose());
      });
      Promise.resolve(vscode.commands.executeCommand('vscode.diff', this.left, this.right, title, all))
        .then(resolve, reject)
        .finally(() => watch.dispose());
    });
  }

  async discard(focusNext: boolean): Promise<void> {
    clearTimeout(this.#cleaning);
    await closeProposalTabs((uri) => this.owns(uri), this.files, focusNext);
    this.files.remove(this.left);
    this.files.remove(this.right);
  }
}
