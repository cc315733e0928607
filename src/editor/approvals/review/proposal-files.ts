import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { bytesThatReadAs, markClean, refuse } from '../../changes/virtual-files.js';

export const PROPOSAL_SCHEME = 'deckhand-proposal';

interface MemoryFile {
  bytes: Uint8Array;
  mtime: number;
  editable: boolean;
}

/** The file keeps its name, which gives it its language. */
export function proposalUri(path: string): vscode.Uri {
  return vscode.Uri.from({ scheme: PROPOSAL_SCHEME, path: `/${basename(path)}`, query: randomUUID() });
}

/** The two sides of each diff, in memory. A content provider would not let the user edit the proposal. */
export class ProposalFiles implements vscode.FileSystemProvider {
  readonly #files = new Map<string, MemoryFile>();
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  async put(uri: vscode.Uri, text: string, editable: boolean): Promise<void> {
    const bytes = await bytesThatReadAs(text, uri);
    this.#files.set(uri.query, { bytes, mtime: Date.now(), editable });
  }

  async markClean(uri: vscode.Uri): Promise<void> {
    if (!this.#files.has(uri.query)) await this.put(uri, '', true);
    await markClean(uri);
  }

  remove(uri: vscode.Uri): void {
    this.#files.delete(uri.query);
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { bytes, mtime, editable } = this.#get(uri);
    const permissions = editable ? undefined : vscode.FilePermission.Readonly;
    return { type: vscode.FileType.File, ctime: mtime, mtime, size: bytes.length, permissions };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.#get(uri).bytes;
  }

  writeFile(uri: vscode.Uri, bytes: Uint8Array): void {
    Object.assign(this.#get(uri), { bytes, mtime: Date.now() });
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory = refuse;
  createDirectory = refuse;
  /** A deletion that succeeded would close the tab and move the keyboard. */
  delete = refuse;
  rename = refuse;

  #get(uri: vscode.Uri): MemoryFile {
    const file = this.#files.get(uri.query);
    if (!file) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }
}
