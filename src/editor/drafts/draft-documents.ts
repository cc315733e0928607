import { readFileSync, statSync } from 'node:fs';
import * as vscode from 'vscode';
import { plainText } from '../../changes/hunks.js';
import { OneAtATime } from '../../protocol/one-at-a-time.js';
import { bytesThatReadAs, markClean, refuse } from '../changes/virtual-files.js';
import { DRAFT_SCHEME } from '../names.js';
import { draftUri, projectPathOf } from './draft-uri.js';

const PAUSE_MS = 300;

/** The files of one draft, by the project's names. */
export interface DraftTexts {
  /** Where the file is in the copy. Throws if there is none, or a link leads out of it. */
  copyOf(path: string): string;
  /** Null if there is no such file. Throws if it is not text. */
  read(path: string): Promise<string | null>;
  /** Merges what the user made of `loaded` into the file, and resolves to their exact text. */
  type(path: string, loaded: string, shown: string): Promise<string>;
}

interface Loaded {
  /** The exact text that the document was made from, with the typing that has been stored since. */
  basis?: string;
  /** What VS Code last read. It becomes the basis only once the document shows it. */
  served?: string | undefined;
  /** The text that VS Code was last told to load. */
  announced?: string;
  /** It stands still while the user types, or VS Code would take their own text for a newer file. */
  mtime: number;
  pause?: NodeJS.Timeout;
}

/** The drafts' files as documents. What the user types reaches the draft when they pause, and needs no saving. */
export class DraftDocuments implements vscode.FileSystemProvider, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.#changed.event;
  readonly #loaded = new Map<string, Loaded>();
  readonly #writes = new OneAtATime();
  readonly #subscriptions: vscode.Disposable;

  constructor(
    private readonly textsOf: (chatId: string) => DraftTexts,
    private readonly report: (error: unknown) => void,
  ) {
    this.#subscriptions = vscode.Disposable.from(
      this.#changed,
      vscode.workspace.registerFileSystemProvider(DRAFT_SCHEME, this, { isCaseSensitive: true }),
      vscode.workspace.onDidOpenTextDocument((document) => this.#follow(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.#follow(document)),
    );
  }

  /** Stores what was typed a moment ago. Throws if some of it could not be. */
  async flush(chatId: string): Promise<void> {
    for (const document of documentsOf(chatId)) await this.#settle(document);
  }

  isOpen(chatId: string, path: string): boolean {
    return documentAt(draftUri(chatId, path)) !== undefined;
  }

  /** Has VS Code load the files again that the agent has changed. Resolves to those that this is news of. */
  reload(chatId: string): Promise<string[]> {
    return this.#writes.run(async () => {
      const news: string[] = [];
      for (const { uri } of documentsOf(chatId)) {
        const loaded = this.#at(uri);
        const text = await this.#read(uri).catch(() => undefined);
        if (typeof text !== 'string' || text === loaded.basis) continue;
        loaded.mtime = Math.max(Date.now(), loaded.mtime + 1);
        this.#changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
        if (text !== loaded.announced) news.push(projectPathOf(uri));
        loaded.announced = text;
      }
      return news;
    });
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    // Without a file VS Code would never let it count as saved, and its tabs could not be closed.
    if (documentAt(uri)?.isDirty && (await this.#read(uri).catch(() => null)) === null)
      return { type: vscode.FileType.File, ctime: 0, mtime: this.#at(uri).mtime, size: 0 };
    const stats = statSync(this.#copyOf(uri), { throwIfNoEntry: false });
    if (!stats) throw vscode.FileSystemError.FileNotFound(uri);
    const type = stats.isFile() ? vscode.FileType.File : vscode.FileType.Directory;
    return { type, ctime: 0, mtime: this.#at(uri).mtime, size: stats.size };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { type } = await this.stat(uri);
    if (type !== vscode.FileType.File) throw vscode.FileSystemError.FileIsADirectory(uri);
    const text = await this.#read(uri).catch(() => null);
    // A picture, say.
    if (text === null) return readFileSync(this.#copyOf(uri));
    const loaded = this.#at(uri);
    loaded.served = text;
    // VS Code tells of no change if only line ends differ.
    const document = documentAt(uri);
    if (document) this.#adopt(document);
    return bytesThatReadAs(text, uri);
  }

  /** The user's own save. The document has the text, whatever encoding the bytes are in. */
  async writeFile(uri: vscode.Uri): Promise<void> {
    const document = documentAt(uri) ?? refuse(uri);
    await this.#writes.run(() => this.#store(document));
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory = refuse;
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    for (const { pause } of this.#loaded.values()) clearTimeout(pause);
    this.#subscriptions.dispose();
  }

  #follow(document: vscode.TextDocument): void {
    if (document.uri.scheme !== DRAFT_SCHEME) return;
    this.#adopt(document);
    const loaded = this.#at(document.uri);
    clearTimeout(loaded.pause);
    const settle = (): Promise<unknown> => this.#settle(document).finally(() => this.reload(document.uri.query));
    if (document.isDirty || this.#isAhead(document))
      loaded.pause = setTimeout(() => settle().catch(this.report), PAUSE_MS);
  }

  #adopt(document: vscode.TextDocument): void {
    const loaded = this.#at(document.uri);
    if (loaded.served === undefined || plainText(loaded.served) !== plainText(document.getText())) return;
    [loaded.basis, loaded.served] = [loaded.served, undefined];
  }

  /** Whether it holds typing that the draft lacks. After Ctrl+Z it may, and yet count as saved. */
  #isAhead(document: vscode.TextDocument): boolean {
    const { basis } = this.#at(document.uri);
    return basis === undefined ? document.isDirty : plainText(basis) !== plainText(document.getText());
  }

  #settle(document: vscode.TextDocument): Promise<void> {
    return this.#writes.run(async () => {
      try {
        await this.#store(document);
      } finally {
        if (document.isDirty && !document.isClosed) await markClean(document.uri);
      }
      // A key that came in between counts as saved too.
      await this.#store(document);
    });
  }

  async #store(document: vscode.TextDocument): Promise<void> {
    if (!this.#isAhead(document)) return;
    const { uri } = document;
    const loaded = this.#at(uri);
    // A reload may bring back typing without the text that it was made from.
    const basis = loaded.basis ?? (await this.#read(uri)) ?? '';
    const shown = document.getText();
    // If it cannot be stored, the typing is kept elsewhere, and the document is loaded again.
    [loaded.basis, loaded.served] = [shown, undefined];
    loaded.basis = await this.textsOf(uri.query).type(projectPathOf(uri), basis, shown);
  }

  #at(uri: vscode.Uri): Loaded {
    const loaded = this.#loaded.get(uri.toString()) ?? { mtime: Date.now() };
    this.#loaded.set(uri.toString(), loaded);
    return loaded;
  }

  async #read(uri: vscode.Uri): Promise<string | null> {
    return this.textsOf(uri.query).read(projectPathOf(uri));
  }

  #copyOf(uri: vscode.Uri): string {
    try {
      return this.textsOf(uri.query).copyOf(projectPathOf(uri));
    } catch {
      throw vscode.FileSystemError.FileNotFound(uri);
    }
  }
}

function documentsOf(chatId: string): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === DRAFT_SCHEME && uri.query === chatId);
}

function documentAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return documentsOf(uri.query).find((document) => document.uri.path === uri.path);
}
