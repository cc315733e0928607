import { createContext } from 'preact';
import type { WaitingFile } from '../src/protocol/panel.js';

/** The few facts of the whole chat that single items need. It changes seldom, as each change draws them all. */
export interface ChatState {
  busy: boolean;
  /** A question stands above the input, and not in a dialog. */
  promptsInPanel: boolean;
  hasReviewBar: boolean;
  canRetry: boolean;
  lastChangedTurn?: number;
}

export const ChatStateContext = createContext<ChatState>({
  busy: false,
  promptsInPanel: false,
  hasReviewBar: false,
  canRetry: false,
});

export const NO_FILES: readonly WaitingFile[] = [];
/** Apart from the rest, as it changes while the user types in a diff. */
export const ReviewContext = createContext(NO_FILES);

/** Whether the chat is a draft. */
export const DraftContext = createContext(false);
