import * as vscode from 'vscode';

/** Gives `work` the token by which VS Code's API follows `signal`. */
export async function withToken<Result>(
  signal: AbortSignal,
  work: (token: vscode.CancellationToken) => Thenable<Result>,
): Promise<Result> {
  const source = new vscode.CancellationTokenSource();
  const cancel = (): void => source.cancel();
  if (signal.aborted) cancel();
  signal.addEventListener('abort', cancel);
  try {
    return await work(source.token);
  } finally {
    signal.removeEventListener('abort', cancel);
    source.dispose();
  }
}
