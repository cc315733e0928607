import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { ownerOf } from '../changes/changes-view.js';
import { type Commands, DRAFT_SCHEME } from '../names.js';
import { type LineComment, lineOf } from './comment-list.js';
import { projectPathOf } from './draft-uri.js';

export const COMMENTS_ID = 'deckhand';

/** The unsent comments of one draft. */
export interface Commented {
  comments: readonly LineComment[];
}

/** A comment as VS Code shows it, and hands it back to a command. */
interface ShownComment extends vscode.Comment {
  stored: LineComment;
  thread: vscode.CommentThread;
}

/** Lets the user comment on either side of a draft's diff, and draws the stored comments in each loaded document. */
export class CommentThreads implements vscode.Disposable {
  readonly #controller = vscode.comments.createCommentController(COMMENTS_ID, 'Deckhand');
  /** By document and comment. */
  readonly #threads = new Map<string, vscode.CommentThread>();
  readonly #subscriptions = vscode.Disposable.from(
    this.#controller,
    vscode.workspace.onDidOpenTextDocument(({ uri }) => ownerOf(uri) && this.draw()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => ownerOf(uri) && this.draw()),
  );
  readonly commands: Commands = {
    addComment: (reply) => this.#add(reply as vscode.CommentReply),
    editComment: (comment) => setMode(comment as ShownComment, vscode.CommentMode.Editing),
    saveComment: (comment) => this.#replace(comment as ShownComment, String((comment as ShownComment).body)),
    deleteComment: (comment) => this.#replace(comment as ShownComment, ''),
  };

  constructor(private readonly draftOf: (chatId: string) => Commented) {
    this.#controller.options = { placeHolder: 'What should Deckhand change here?' };
    this.#controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) => (ownerOf(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : []),
    };
  }

  draw(): void {
    const gone = new Set(this.#threads.keys());
    for (const document of vscode.workspace.textDocuments) {
      const { uri } = document;
      const chatId = ownerOf(uri);
      for (const comment of chatId ? this.draftOf(chatId).comments : []) {
        if (comment.path !== projectPathOf(uri) || comment.side !== sideOf(uri)) continue;
        const line = lineOf(comment, document.getText());
        const range = new vscode.Range(line, 0, line + comment.quote.length - 1, 0);
        const key = `${uri} ${comment.id}`;
        const thread = this.#threads.get(key) ?? this.#threadOf(comment, uri, range);
        if (!thread.range?.isEqual(range)) thread.range = range;
        this.#threads.set(key, thread);
        gone.delete(key);
      }
    }
    for (const key of gone) {
      this.#threads.get(key)?.dispose();
      this.#threads.delete(key);
    }
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #threadOf(stored: LineComment, uri: vscode.Uri, range: vscode.Range): vscode.CommentThread {
    const thread = this.#controller.createCommentThread(uri, range, []);
    const comment: ShownComment = {
      stored,
      thread,
      body: stored.text,
      author: { name: 'You' },
      mode: vscode.CommentMode.Preview,
    };
    thread.comments = [comment];
    thread.label = 'Goes to Deckhand with your next message';
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }

  async #add({ thread, text }: vscode.CommentReply): Promise<void> {
    const { uri, range = new vscode.Range(0, 0, 0, 0) } = thread;
    const chatId = ownerOf(uri);
    if (!chatId || text.trim() === '') return;
    const document = await vscode.workspace.openTextDocument(uri);
    const { start, end } = document.validateRange(range);
    const quote = Array.from({ length: end.line - start.line + 1 }, (_, at) => document.lineAt(start.line + at).text);
    const place = { path: projectPathOf(uri), side: sideOf(uri), line: start.line, quote };
    const draft = this.draftOf(chatId);
    draft.comments = [...draft.comments, { id: randomUUID(), ...place, text: text.trim() }];
    thread.dispose();
    this.draw();
  }

  /** Without a text, the comment goes. */
  #replace({ stored, thread }: ShownComment, text: string): void {
    const draft = this.draftOf(ownerOf(thread.uri) ?? '');
    const edited = text.trim() ? [{ ...stored, id: randomUUID(), text: text.trim() }] : [];
    draft.comments = draft.comments.flatMap((comment) => (comment.id === stored.id ? edited : comment));
    this.draw();
  }
}

function setMode(comment: ShownComment, mode: vscode.CommentMode): void {
  comment.mode = mode;
  comment.thread.comments = [comment];
}

function sideOf({ scheme }: vscode.Uri): LineComment['side'] {
  return scheme === DRAFT_SCHEME ? 'right' : 'left';
}
