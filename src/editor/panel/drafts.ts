import type * as vscode from 'vscode';
import { joinDrafts } from '../../protocol/draft.js';
import type { Draft } from '../../protocol/panel.js';
import type { ImageFiles, StoredImage } from './image-files.js';

const KEY = 'unsent';

type StoredDraft = Omit<Draft, 'images'> & { images: StoredImage[] };

interface Unsent {
  input?: StoredDraft;
  /** Sent, and not yet in a journal. */
  queued?: StoredDraft[];
}

/** What the user has written and no journal holds yet, kept across a reload. */
export class Drafts {
  #input: Draft;

  constructor(
    private readonly state: vscode.Memento,
    private readonly images: ImageFiles,
    private readonly queued: () => Draft[],
  ) {
    const saved = state.get<Unsent>(KEY, {});
    const drafts = [...(saved.queued ?? []), ...(saved.input ? [saved.input] : [])];
    this.#input = joinDrafts(drafts.map((draft) => ({ ...draft, images: images.read(draft.images) })));
  }

  get input(): Draft {
    return this.#input;
  }

  /** Stores both at once, or a message that moves from the queue to the input could come back twice. */
  keep(change: Partial<Draft> = {}): void {
    this.#input = { ...this.#input, ...change };
    const stored = (draft: Draft): StoredDraft => ({ ...draft, images: this.images.write(draft.images) });
    const unsent: Unsent = { input: stored(this.#input), queued: this.queued().map(stored) };
    // Until the update has landed, a reload would look for the files of the one before.
    void this.state
      .update(KEY, unsent)
      .then(() => this.images.keepOnly([this.#input, ...this.queued()].flatMap(({ images }) => images)));
  }
}
