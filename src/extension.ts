// Activation registers names and what must listen from the start. The rest loads on first use.
import * as vscode from 'vscode';
import type { App } from './editor/app.js';
import { offerQuickFix } from './editor/knowledge/quick-fix.js';
import { tapTerminals } from './editor/knowledge/terminal-tap.js';
import { CHANGES_TITLE, CHAT_VIEW } from './editor/names.js';

let loading: Promise<App> | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const app = (): Promise<App> => {
    loading ??= loadApp(context);
    return loading;
  };
  // A reload brings back the tabs of reviews that ended with it, and the app closes them.
  if (vscode.window.tabGroups.all.some(({ tabs }) => tabs.some(isOurTab))) void app();
  const declared: { command: string }[] = context.extension.packageJSON.contributes.commands;
  context.subscriptions.push(
    offerQuickFix(),
    tapTerminals(),
    vscode.window.registerWebviewViewProvider(
      CHAT_VIEW,
      { resolveWebviewView: async (view) => (await app()).panel.attach(view) },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    ...declared.map(({ command }) =>
      vscode.commands.registerCommand(command, async (...args) => (await app()).run(command, args)),
    ),
  );
}

async function loadApp(context: vscode.ExtensionContext): Promise<App> {
  const { loadWithCodeCache } = await import('./editor/code-cache.js');
  const editor = (await loadWithCodeCache(context.asAbsolutePath('dist/editor.cjs'))) as { App: typeof App };
  return new editor.App(context);
}

function isOurTab({ input, label }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputTextDiff
    ? input.original.scheme.startsWith('deckhand-')
    : label.startsWith(CHANGES_TITLE);
}

export async function deactivate(): Promise<void> {
  await (await loading)?.close();
}
