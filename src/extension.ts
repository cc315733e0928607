// Activation registers names and what must listen from the start. The rest loads on first use.
import * as vscode from 'vscode';
import type { App } from './editor/app.js';
import { offerQuickFix } from './editor/context/quick-fix.js';
import { tapTerminals } from './editor/context/terminal-tap.js';
import { CHANGES_TITLE, CHAT_VIEW } from './editor/names.js';

let loading: Promise<App> | undefined;

interface Contributions {
  commands: { command: string }[];
  menus: { commandPalette: { command: string; when: string }[] };
}

export function activate(context: vscode.ExtensionContext): void {
  const { commands, menus }: Contributions = context.extension.packageJSON.contributes;
  // These are offered only while an approval waits. Each costs a message to the window, so they come with the app.
  const later = menus.commandPalette.filter(({ when }) => when.startsWith('deckhand.'));
  const now = commands.filter(({ command }) => !later.some((other) => other.command === command));
  const register = ({ command }: { command: string }): vscode.Disposable =>
    vscode.commands.registerCommand(command, async (...args) => (await app()).run(command, args));
  const app = (): Promise<App> => {
    if (!loading) context.subscriptions.push(...later.map(register));
    loading ??= loadApp(context);
    return loading;
  };

  // A reload brings back the tabs of reviews that ended with it, and the app closes them.
  if (vscode.window.tabGroups.all.some(({ tabs }) => tabs.some(isOurTab))) void app();
  context.subscriptions.push(
    offerQuickFix(),
    tapTerminals(),
    vscode.window.registerWebviewViewProvider(
      CHAT_VIEW,
      { resolveWebviewView: async (view) => (await app()).panel.attach(view) },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    ...now.map(register),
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
