import type { Chat } from '../../app/chat.js';
import type { DraftStatus } from '../../protocol/panel.js';

/** A chat that `isActive` is not over: more is to come from it, or from the user. */
export const STATES = {
  waiting: { words: 'waiting for you', icon: 'bell-dot', isActive: true },
  working: { words: 'at work', icon: 'loading~spin', isActive: true },
  ready: { words: 'ready to review', icon: 'git-pull-request', isActive: true },
  background: { words: 'a command runs in the background', icon: 'terminal', isActive: true },
  failed: { words: 'failed', icon: 'error', isActive: false },
  applied: { words: 'applied', icon: 'git-merge', isActive: false },
  resting: { words: '', icon: 'comment', isActive: false },
};

export type ChatState = keyof typeof STATES;

export function stateOf(chat: Chat, draft: DraftStatus | null): ChatState {
  if (chat.asking) return 'waiting';
  if (chat.running || draft?.isListed === false) return 'working';
  if (draft && draft.fileCount > 0) return 'ready';
  if (!chat.atRest) return 'background';
  if (chat.journal.records.findLast((record) => record.type === 'turn_end')?.outcome === 'failed') return 'failed';
  return draft?.canUndo ? 'applied' : 'resting';
}
