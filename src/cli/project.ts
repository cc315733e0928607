// The project of a run is the current folder.
import { realpathSync } from 'node:fs';
import type { ChatSummary } from '../store/chat-list.js';
import { homeFolder } from '../store/home.js';
import { SavedRuleStore } from '../store/saved-rules.js';
import { SettingsFile } from '../store/settings.js';

export function projectRoot(): string {
  return realpathSync.native(process.cwd());
}

export function userSettings(): SettingsFile {
  return new SettingsFile(homeFolder(process.env));
}

export function projectRules(): SavedRuleStore {
  return new SavedRuleStore(userSettings(), projectRoot());
}

/** The latest first. */
export async function projectChats(): Promise<ChatSummary[]> {
  const { listChats } = await import('../store/chat-list.js');
  return listChats(homeFolder(process.env), projectRoot());
}
