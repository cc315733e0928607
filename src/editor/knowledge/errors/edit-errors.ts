import * as vscode from 'vscode';
import type { Moment } from '../../../engine/incoming.js';
import { documentAt, documentsInTabs, pathOf, readsAs } from '../../workspace/documents.js';
import type { EditorWorkspace } from '../../workspace/editor-workspace.js';
import { waitUntil, within } from '../deadlines.js';
import { CHECK_MS, type Languages } from '../language/languages.js';
import { isUnguarded } from '../secrecy.js';
import type { Documents } from './findings.js';
import { describeProblems, type Edit, tracedTo } from './problems.js';
import { PublishedCheck } from './published-check.js';
import { TypeScriptCheck } from './typescript-check.js';

/** A warm server answers within this, which saves the model a round. */
const GRACE_MS = 300;
const ACTIVATION_MS = 3000;
const MAX_OTHER_FILES = 10;

/** Tells one session's model of the errors that its edits introduce. */
export class EditErrors implements vscode.Disposable {
  readonly #typescript: TypeScriptCheck;
  readonly #published: PublishedCheck;
  /** Those of this turn: each file's first text and its latest. */
  readonly #edits = new Map<string, Edit>();
  readonly #subscription = vscode.workspace.onDidChangeTextDocument((event) => this.#onChange(event));
  #unchecked: Edit[] = [];
  #editedAt = 0;
  #writing: string | undefined;
  /** Undo writes between turns. */
  #inTurn = false;
  #hadExtraRound = false;

  constructor(
    private readonly workspace: EditorWorkspace,
    languages: Languages,
  ) {
    this.#typescript = new TypeScriptCheck(languages.typescript);
    this.#published = new PublishedCheck(languages);
    workspace.files.aroundWrite = (path, write) =>
      this.#inTurn && isUnguarded(workspace.folders, path) ? this.#follow(path, write) : write();
  }

  async news(moment: Moment, signal: AbortSignal): Promise<string | undefined> {
    this.#inTurn = true;
    if (this.#unchecked.length > 0) {
      this.#typescript.start(this.#unchecked.splice(0));
      this.#published.start();
      await waitUntil(() => this.#typescript.isAnswered, Date.now() + GRACE_MS, signal);
    }
    if (moment === 'before_request') return this.#report();

    const report = this.#hadExtraRound ? undefined : await this.#lastReport(signal);
    // After Stop, the turn may have ended by now.
    this.#hadExtraRound = report !== undefined && !signal.aborted;
    return report;
  }

  endTurn(): void {
    this.#inTurn = false;
    this.#hadExtraRound = false;
    this.#edits.clear();
    this.#unchecked = [];
    this.#typescript.reset();
    this.#published.reset();
  }

  dispose(): void {
    this.#subscription.dispose();
    this.endTurn();
  }

  async #follow(path: string, write: () => Promise<string>): Promise<string> {
    const before = (await this.workspace.files.read(path)) ?? '';
    const document = await documentAt(path);
    const documents = await this.#affectedBy(path, document);
    await within(ACTIVATION_MS, Promise.all([this.#typescript, this.#published].map((c) => c.beforeEdit(documents))));
    this.#writing = path;
    const after = await write().finally(() => {
      this.#writing = undefined;
    });
    this.#edits.set(path, { path, before: this.#edits.get(path)?.before ?? before, after });
    this.#unchecked = [...this.#unchecked.filter((edit) => edit.path !== path), { path, before, after }];
    this.#editedAt = Date.now();
    const created = document ? undefined : await documentAt(path);
    if (created) for (const check of [this.#typescript, this.#published]) await check.afterCreation(path, created);
    this.#published.afterEdit(path);
    return after;
  }

  /** The file itself, then those that the user has open and those that this turn has edited. */
  async #affectedBy(path: string, document: vscode.TextDocument | undefined): Promise<Documents> {
    const edited = await Promise.all([...this.#edits.keys()].slice(-MAX_OTHER_FILES).map(documentAt));
    const documents = new Map(document ? [[path, document]] : []);
    for (const other of [...documentsInTabs().slice(0, MAX_OTHER_FILES), ...edited]) {
      const at = other && pathOf(other.uri);
      if (at && !documents.has(at) && isUnguarded(this.workspace.folders, at)) documents.set(at, other);
    }
    return documents;
  }

  #onChange({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0 || !this.#inTurn) return;
    const path = pathOf(document.uri);
    if (path === undefined || path === this.#writing) return;
    const edit = this.#edits.get(path);
    if (edit && !document.isDirty && readsAs(document, edit.after)) return;
    this.#typescript.noteTyping();
    this.#published.noteTyping();
  }

  async #lastReport(signal: AbortSignal): Promise<string | undefined> {
    const deadline = this.#editedAt + CHECK_MS;
    await waitUntil(() => this.#typescript.isAnswered && this.#published.isAnswered, deadline, signal);
    if (!signal.aborted) this.#published.noteSilences();
    return this.#report();
  }

  #report(): string | undefined {
    const problems = [this.#typescript.take(), this.#published.take()].flatMap((findings) =>
      findings ? [...findings.sure, ...tracedTo(this.#edits.values(), findings.unsure)] : [],
    );
    if (problems.length === 0) return undefined;
    return `The editor reports new errors after your edits:\n${describeProblems(this.workspace.folders, problems)}`;
  }
}
