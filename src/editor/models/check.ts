import * as vscode from 'vscode';
import {
  CHECK_COST,
  type CheckResult,
  checkModel,
  type Finding,
  type Subject,
} from '../../models/check/check-model.js';
import { findingLine, firstFailure, summaryLine } from '../../models/check/report.js';
import { messageOf } from '../../protocol/failure.js';
import { visibleText } from '../../protocol/visible-text.js';
import { notificationText } from '../notification-text.js';
import { withCancel } from './prompts.js';

const SET_UP = 'Set Up Model';

/** "Check Model": each finding goes to an output channel, and the verdict to a notification. */
export class ModelCheck implements vscode.Disposable {
  #output: vscode.OutputChannel | undefined;
  #running = false;

  async run(subject: () => Promise<Subject>): Promise<void> {
    if (this.#running) return this.#output?.show(true);
    this.#running = true;
    try {
      const result = await this.#check(await subject());
      const failure = result && firstFailure(result);
      if (failure) void offerSetUp(`${failure.step}: ${failure.text}`);
      else if (result) void vscode.window.showInformationMessage(summaryLine(result));
    } catch (error) {
      void offerSetUp(messageOf(error));
    } finally {
      this.#running = false;
    }
  }

  dispose(): void {
    this.#output?.dispose();
  }

  async #check(subject: Subject): Promise<CheckResult | undefined> {
    this.#output ??= vscode.window.createOutputChannel('Deckhand Model Check');
    const output = this.#output;
    const title = `Checking ${subject.model.id}: ${CHECK_COST}.`;
    output.replace(`${visibleText(title)}\n`);
    output.show(true);
    const show = (finding: Finding): void => output.appendLine(visibleText(findingLine(finding)));
    const result = await withCancel(title, (signal) => checkModel(subject, show, signal));
    output.appendLine(result ? summaryLine(result) : 'Cancelled.');
    return result;
  }
}

async function offerSetUp(problem: string): Promise<void> {
  if (await vscode.window.showErrorMessage(notificationText(problem), SET_UP))
    await vscode.commands.executeCommand('deckhand.setUp');
}
