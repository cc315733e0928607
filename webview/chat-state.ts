import { createContext } from 'preact';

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
