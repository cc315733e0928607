import * as vscode from 'vscode';
import type { Proposal } from './proposal.js';

const BUTTONS = [
  { command: 'deckhand.acceptEdit', icon: 'check', verb: 'Accept' },
  { command: 'deckhand.rejectEdit', icon: 'close', verb: 'Reject' },
];

/** VS Code hides the title buttons of a diff outside the active group. These stand in for them in the status bar. */
export class AnswerButtons implements vscode.Disposable {
  readonly #buttons = BUTTONS.map((button) => ({
    ...button,
    item: vscode.window.createStatusBarItem(button.command, vscode.StatusBarAlignment.Right),
  }));
  readonly #subscriptions = vscode.Disposable.from(
    ...this.#buttons.map(({ item }) => item),
    vscode.window.tabGroups.onDidChangeTabs(() => this.#draw()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.#draw()),
  );

  constructor(private readonly visible: () => Proposal | undefined) {}

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #draw(): void {
    const proposal = this.visible();
    for (const { item, command, icon, verb } of this.#buttons) {
      if (!proposal || proposal.visibleIn?.isActive) {
        item.hide();
        continue;
      }
      item.name = `Deckhand: ${verb} Edit`;
      item.text = `$(${icon}) ${verb} Edit`;
      item.tooltip = proposal.label;
      item.command = { command, title: verb, arguments: [proposal.right] };
      item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
      item.show();
    }
  }
}
