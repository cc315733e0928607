import * as vscode from 'vscode';
import type { Chat } from '../../app/chat.js';
import { EMPTY_INPUT } from '../../protocol/input.js';
import { COMMENTS_ID } from './comment-threads.js';

/** What is typed in a comment's box and not yet added. If a reload or an Apply takes the box away, it joins the input. */
export class UnfinishedComments implements vscode.Disposable {
  /** Each box is a document of its own. */
  readonly #boxes = new Map<vscode.TextDocument, Chat>();
  readonly #subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.#keep(document)),
    vscode.workspace.onDidCloseTextDocument((document) => this.#forget(document)),
  );

  constructor(private readonly draftInTab: () => Chat | undefined) {}

  moveToInput(chat: Chat): void {
    for (const [box, { id }] of this.#boxes) {
      if (id !== chat.id) continue;
      this.#forget(box);
      if (textOf(box)) chat.addToInput({ ...EMPTY_INPUT, text: textOf(box) });
    }
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #keep(box: vscode.TextDocument): void {
    if (box.uri.scheme !== 'comment' || box.uri.authority !== COMMENTS_ID) return;
    const chat = this.#boxes.get(box) ?? this.draftInTab();
    if (!chat) return;
    this.#boxes.set(box, chat);
    chat.safeguard(box.uri.path, textOf(box));
  }

  #forget(box: vscode.TextDocument): void {
    this.#boxes.get(box)?.safeguard(box.uri.path, '');
    this.#boxes.delete(box);
  }
}

function textOf(box: vscode.TextDocument): string {
  return box.getText().trim();
}
