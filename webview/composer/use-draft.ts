import { useRef, useState } from 'preact/hooks';
import { EMPTY_DRAFT, joinDrafts } from '../../src/protocol/draft.js';
import type { Draft } from '../../src/protocol/panel.js';
import { useHostMessages, usePost } from '../host.js';

const SAVE_AFTER_MS = 150;

export interface DraftEditor {
  shown: Draft;
  /** Includes changes that are not drawn yet. */
  latest: () => Draft;
  change: (change: Partial<Draft>) => void;
  /** Empties the input and the host's copy at once. */
  clear: () => void;
}

/** What is in the input, of which the host keeps a copy so that it outlives the panel. */
export function useDraft(): DraftEditor {
  const post = usePost();
  const [shown, show] = useState(EMPTY_DRAFT);
  const latest = useRef(shown);
  const savedImages = useRef(shown.images);
  const timer = useRef<number>();

  const save = (): void => {
    clearTimeout(timer.current);
    timer.current = undefined;
    const { images, ...rest } = latest.current;
    post({ type: 'draft', draft: images === savedImages.current ? rest : latest.current });
    savedImages.current = images;
  };
  const change = (fields: Partial<Draft>): void => {
    latest.current = { ...latest.current, ...fields };
    show(latest.current);
    // Not put off by further keys, so that a long run of typing is saved as it goes.
    timer.current ??= setTimeout(save, SAVE_AFTER_MS);
  };
  const clear = (): void => {
    change(EMPTY_DRAFT);
    save();
  };

  useHostMessages((message) => {
    if (message.type === 'draft') change(joinDrafts([message.draft, latest.current]));
  });
  return { shown, latest: () => latest.current, change, clear };
}
