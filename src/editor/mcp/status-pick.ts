import * as vscode from 'vscode';
import type { ProjectServer } from '../../mcp/project-server.js';
import type { ServerStatus } from '../../mcp/server.js';
import { plainLabel } from '../notification-text.js';
import type { Sources } from './sources.js';

const STATES = {
  connecting: ['loading~spin', 'Connecting'],
  connected: ['pass', 'Connected'],
  disconnected: ['error', 'Disconnected'],
} as const;

export type StatusChoice =
  { action: 'settings' } | { action: 'restart'; name: string } | { action: 'review' | 'refuse'; server: ProjectServer };

type Action = vscode.QuickPickItem & { choice: StatusChoice };
type Row = vscode.QuickPickItem & { actions: Action[] };

/** Lists the servers, then what can be done with the chosen one. */
export async function pickFromStatus(
  { own, project, problems }: Sources,
  statuses: ServerStatus[],
  verdictOn: (server: ProjectServer) => boolean | undefined,
): Promise<StatusChoice | undefined> {
  const rowOf = (name: string, about: string | undefined, server?: ProjectServer): Row => {
    const status = statuses.find((status) => status.name === name);
    const idle = server && verdictOn(server) === false ? 'Not allowed' : 'Not started';
    const [icon, state] = status ? STATES[status.state] : ['circle-slash', idle];
    const actions: Action[] = [];
    if (status) actions.push({ label: 'Restart', choice: { action: 'restart', name } });
    if (server) actions.push({ label: 'Review and Decide Again…', choice: { action: 'review', server } });
    if (server && verdictOn(server)) actions.push({ label: 'Stop and Disallow', choice: { action: 'refuse', server } });
    return {
      label: plainLabel(name),
      iconPath: new vscode.ThemeIcon(icon),
      description: `${state} · ${server?.file ?? 'User settings'}`,
      detail: plainLabel(status?.error ?? status?.warning ?? about ?? ''),
      actions,
    };
  };
  const settings: Action = { label: 'Edit Servers in Settings…', choice: { action: 'settings' } };
  const rows: Row[] = [
    ...Object.entries(own).map(([name, { description }]) => rowOf(name, description)),
    ...project.map((server) => rowOf(server.name, server.shown.description, server)),
    ...problems.map((problem) => ({
      label: 'Problem',
      iconPath: new vscode.ThemeIcon('warning'),
      detail: plainLabel(problem),
      actions: [],
    })),
    { label: settings.label, actions: [] },
  ];
  const row = await vscode.window.showQuickPick(rows, { title: 'MCP Servers', matchOnDescription: true });
  if (row === rows.at(-1)) return settings.choice;
  if (row?.actions.length === 0) void vscode.window.showWarningMessage(row.detail ?? '');
  if (!row?.actions.length) return undefined;
  return (await vscode.window.showQuickPick(row.actions, { title: row.label, placeHolder: row.detail }))?.choice;
}
