import * as vscode from 'vscode';

const TITLE = 'Fix with Deckhand';

export function offerQuickFix(): vscode.Disposable {
  const provideCodeActions: vscode.CodeActionProvider['provideCodeActions'] = ({ uri }, _, { diagnostics }) => {
    const problems = diagnostics.filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
    if (problems.length === 0) return [];
    const action = new vscode.CodeAction(TITLE, vscode.CodeActionKind.QuickFix);
    action.diagnostics = problems;
    action.command = { title: TITLE, command: 'deckhand.fixProblem', arguments: [uri, problems] };
    return [action];
  };
  const kinds = { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] };
  return vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, { provideCodeActions }, kinds);
}
