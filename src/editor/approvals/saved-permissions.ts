import * as vscode from 'vscode';
import { SavedRuleStore } from '../../store/saved-rules.js';
import { SettingsFile } from '../../store/settings.js';
import { plainLabel } from '../notification-text.js';
import { workspaceFolders } from '../workspace/documents.js';

/** Lists this project's "Always Allow" rules, and removes those that the user ticks. */
export async function showSavedPermissions(home: string): Promise<void> {
  const [root] = workspaceFolders();
  const store = root === undefined ? undefined : new SavedRuleStore(new SettingsFile(home), root);
  const rules = (await store?.read()) ?? [];
  if (!store || rules.length === 0) {
    return void vscode.window.showInformationMessage('This project has no saved permissions. "Always Allow" adds one.');
  }
  const picked = await vscode.window.showQuickPick(
    rules.map((rule) => ({ label: plainLabel(rule), rule })),
    { title: 'Deckhand: Saved Permissions', placeHolder: 'Tick the rules to remove', canPickMany: true },
  );
  if (!picked?.length) return;
  for (const { rule } of picked) await store.remove(rule);
  void vscode.window.showInformationMessage(
    `Removed ${picked.length === 1 ? '1 saved permission' : `${picked.length} saved permissions`}.`,
  );
}
