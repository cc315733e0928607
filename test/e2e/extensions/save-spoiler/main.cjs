// Changes a batch file on disk just before it is saved, so that VS Code refuses the save. A Perl file gets a
// change that keeps its size, which VS Code does not notice, while its formatter runs.
const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');
const vscode = require('vscode');

vscode.workspace.onWillSaveTextDocument(({ document }) => {
  if (document.languageId === 'bat') appendFileSync(document.fileName, 'rem Written meanwhile\n');
});

vscode.languages.registerDocumentFormattingEditProvider('perl', {
  provideDocumentFormattingEdits({ fileName }) {
    writeFileSync(fileName, readFileSync(fileName, 'utf8').replace('theirs', 'THEIRS'));
    return [];
  },
});
