import { useRef, useState } from 'preact/hooks';
import { EMPTY_DRAFT, joinDrafts } from '../../src/protocol/draft.js';
import type { Draft } from '../../src/protocol/panel.js';
import { useHostMessages, usePost } from '../host.js';

export interface DraftEditor {
  shown: Draft;
  /** Includes changes that are not drawn yet. */
  latest: () => Draft;
  change: (change: Partial<Draft>) => void;
}

/** What is in the input, of which the host keeps a copy so that it outlives the panel. */
export function useDraft(): DraftEditor {
  const post = usePost();
  const [shown, show] = useState(EMPTY_DRAFT);
  const latest = useRef(shown);

  // Each change is sent at once, as a reload does not wait.
  const change = (fields: Partial<Draft>): void => {
    latest.current = { ...latest.current, ...fields };
    show(latest.current);
    const { text, chips } = latest.current;
    post({ type: 'draft', draft: fields.images ? latest.current : { text, chips } });
  };

  useHostMessages((message) => {
    if (message.type === 'draft') change(joinDrafts([message.draft, latest.current]));
  });
  return { shown, latest: () => latest.current, change };
}
