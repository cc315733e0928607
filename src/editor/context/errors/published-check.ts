import * as vscode from 'vscode';
import { BackgroundTabs } from '../background-tabs.js';
import { errorsIn, type Languages } from '../language/languages.js';
import { type Documents, type Findings, problemsOf } from './findings.js';
import { introduced, type Problem, trimmedLines } from './problems.js';

const MAX_TABS = 10;
/** A checker may publish in parts: syntax first, or an empty list to begin with. */
const SETTLE_MS = 700;

interface Watch {
  document: vscode.TextDocument;
  /** Its TypeScript errors are had by asking. */
  asked: boolean;
  baseline: Problem[];
  baselineIsWhole: boolean;
  told: Problem[];
  /** When an edit was made that its checker has not answered yet. */
  editedAt?: number | undefined;
}

/** Compares what the Problems view holds with what it held before the edits. */
export class PublishedCheck {
  readonly #watches = new Map<string, Watch>();
  readonly #tabs = new BackgroundTabs();
  #answeredAt = 0;
  #typed = false;
  #subscription: vscode.Disposable | undefined;

  constructor(private readonly languages: Languages) {}

  get isAnswered(): boolean {
    const awaited = ({ editedAt = 0, document }: Watch): boolean =>
      Date.now() < editedAt + this.languages.patienceWith(document.languageId);
    return Date.now() > this.#answeredAt + SETTLE_MS && ![...this.#watches.values()].some(awaited);
  }

  async beforeEdit(documents: Documents): Promise<void> {
    for (const [path, document] of documents) await this.#watch(path, document, false);
  }

  afterCreation(path: string, document: vscode.TextDocument): Promise<void> {
    return this.#watch(path, document, true);
  }

  afterEdit(path: string): void {
    const watch = this.#watches.get(path);
    if (watch && !watch.asked && this.languages.hasChecker(watch.document)) watch.editedAt = Date.now();
  }

  noteTyping(): void {
    this.#typed = this.#watches.size > 0;
  }

  /** Comes after the round's reviews, so that closing a diff never uncovers one of these tabs. */
  start(): void {
    const awaited = [...this.#watches.values()].filter(({ editedAt }) => editedAt !== undefined);
    for (const { document } of awaited.slice(0, MAX_TABS)) void this.#tabs.open(document.uri);
    for (const watch of awaited.slice(MAX_TABS)) watch.editedAt = undefined;
  }

  take(): Findings {
    const findings: Findings = { sure: [], unsure: [] };
    for (const [path, watch] of this.#watches) {
      // Its errors are those of an earlier text.
      if (watch.editedAt !== undefined) continue;
      const fresh = introduced(watch.baseline, published(path, watch));
      findings[watch.baselineIsWhole && !this.#typed ? 'sure' : 'unsure'].push(...introduced(watch.told, fresh));
      watch.told = fresh;
    }
    return findings;
  }

  /** For after a wait that ran its course. */
  noteSilences(): void {
    for (const { editedAt, document } of this.#watches.values()) {
      if (editedAt !== undefined) this.languages.noteSilence(document.languageId);
    }
  }

  reset(): void {
    this.#watches.clear();
    this.#typed = false;
    this.#subscription?.dispose();
    this.#subscription = undefined;
    void this.#tabs.closeAll();
  }

  async #watch(path: string, document: vscode.TextDocument, created: boolean): Promise<void> {
    if (this.#watches.get(path)?.document.isClosed === false) return;
    const asked = await this.languages.typescript.serves(document);
    const baseline = created ? [] : published(path, { document, asked });
    const baselineIsWhole = created || this.languages.isChecked(document);
    this.#watches.set(path, { document, asked, baseline, baselineIsWhole, told: [] });
    this.#subscription ??= vscode.languages.onDidChangeDiagnostics(({ uris }) => this.#onPublished(uris));
  }

  #onPublished(uris: readonly vscode.Uri[]): void {
    const spokenOf = new Set(uris.map(String));
    for (const watch of this.#watches.values()) {
      if (watch.asked || !spokenOf.has(watch.document.uri.toString())) continue;
      watch.editedAt = undefined;
      this.#answeredAt = Date.now();
    }
  }
}

function published(path: string, { document, asked }: Pick<Watch, 'document' | 'asked'>): Problem[] {
  const errors = errorsIn(document.uri).filter(({ source }) => !asked || source !== 'ts');
  return errors.length === 0 ? [] : problemsOf(path, document.uri, errors, trimmedLines(document.getText()));
}
