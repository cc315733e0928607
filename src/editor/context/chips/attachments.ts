import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import type { Draft } from '../../../drafts/draft.js';
import type { Attachment } from '../../../protocol/entries.js';
import { messageOf } from '../../../protocol/failure.js';
import type { Chip } from '../../../protocol/input.js';
import { headOf } from '../../../workspace/cut-text.js';
import { DiskFiles } from '../../../workspace/files/disk-files.js';
import { excerptOf } from '../../../workspace/files/excerpt.js';
import { realPathOf } from '../../../workspace/files/real-path.js';
import { displayPath, isInside } from '../../../workspace/paths.js';
import { Search } from '../../../workspace/search/search.js';
import { isSecretsFile } from '../../../workspace/secret-files.js';
import { placeInCopy } from '../../drafts/draft-copy.js';
import { dirtyDocument, pathOf, workspaceFolders } from '../../workspace/documents.js';
import { findRipgrep } from '../../workspace/ripgrep.js';
import { problemsOf } from '../errors/findings.js';
import { describeProblems } from '../errors/problems.js';
import { holdsSecrets, isUnguarded } from '../secret-documents.js';
import { LAST_TERMINAL_COMMAND, type TerminalCommand } from '../terminal-tap.js';
import { chipOf, MAX_ATTACHMENT_CHARS, nameOf, type Ref, refOf, WITHHELD } from './chip.js';
import { gitDiff } from './git-diff.js';
import { describeCommand } from './terminal-output.js';

const MAX_TOTAL_CHARS = 80_000;
const MAX_FOLDER_FILES = 200;
const MAX_PROBLEMS = 50;
const LISTING_MS = 15_000;
const LINES_AROUND_PROBLEM = 5;
/** Leaves room for the notes around a text. */
const BODY_CHARS = MAX_ATTACHMENT_CHARS - 3000;

interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { git: { path: string } };
}

/** One that cannot be had says so in its place, and the message is sent all the same. Files are those of `draft`. */
export async function attachmentsOf(chips: readonly Chip[], draft?: Draft): Promise<Attachment[]> {
  const unique = new Map(chips.map((chip) => [chip.ref, chip]));
  const attachments: Attachment[] = [];
  let room = MAX_TOTAL_CHARS;
  for (const chip of unique.values()) {
    const { label, text } = await attachmentOf(chip, draft).catch((error) => ({
      label: chip.label,
      text: `(Not attached: ${messageOf(error)})`,
    }));
    const start = headOf(text, MAX_ATTACHMENT_CHARS);
    const fits = start.length <= room;
    if (fits) room -= start.length;
    const whole = start === text ? text : `${start}\n[The rest is left out.]`;
    attachments.push({ label, text: fits ? whole : '(Not attached: the message is full.)' });
  }
  return attachments;
}

async function attachmentOf(chip: Chip, draft: Draft | undefined): Promise<Attachment> {
  const ref = refOf(chip);
  const folders = workspaceFolders();
  const ofUser = (label: string): string => (draft ? `${label} (of the user's own files, not the draft's)` : label);
  switch (ref.from) {
    case 'text':
      return { label: ref.ofProject ? ofUser(ref.label) : ref.label, text: ref.text };
    case 'file':
      return fileAttachment(ref, folders, draft);
    case 'folder':
      return { label: `${displayPath(folders, ref.path)}/`, text: await folderText(ref.path, folders, draft) };
    case 'problems':
      return { label: ofUser(chip.label), text: problemsText(folders) };
    case 'diff':
      return { label: ofUser(chip.label), text: await diffText(folders) };
    case 'terminal':
      return { label: ofUser(chip.label), text: await terminalText() };
  }
}

/** Where what the user named is, for the agent. */
async function placeOf(path: string, folders: string[], draft: Draft | undefined): Promise<string> {
  const real = realPathOf(path);
  if (!draft || !folders.some((folder) => isInside(folder, real))) return real;
  await draft.ready;
  const inCopy = placeInCopy(draft, real);
  if (!existsSync(inCopy)) throw new Error("it is among the user's own files, but not in the draft.");
  return inCopy;
}

async function fileAttachment(
  { path, lines }: Ref & { from: 'file' },
  folders: string[],
  draft: Draft | undefined,
): Promise<Attachment> {
  const real = await placeOf(path, folders, draft);
  const span = lines ? `:${[...new Set(lines)].map((line) => line + 1).join('-')}` : '';
  const label = displayPath(folders, draft?.toProject(real) ?? real) + span;
  if (holdsSecrets(vscode.Uri.file(path)) || isSecretsFile(real))
    return { label: `${label} (withheld)`, text: WITHHELD };
  const range = { offset: lines?.[0] ?? 0, limit: lines ? lines[1] - lines[0] + 1 : Infinity, maxChars: BODY_CHARS };
  const unsaved = dirtyDocument(real)?.getText();
  const excerpt = unsaved === undefined ? await new DiskFiles().readLines(real, range) : excerptOf(unsaved, range);
  if (excerpt.ending === 'clipped') return { label, text: '(Not attached: its lines are too long.)' };
  const cut = excerpt.ending === 'more' && excerpt.lines.length < range.limit;
  const rest = cut ? `\n[For more, use read_file with offset=${excerpt.offset + excerpt.lines.length}.]` : '';
  return { label, text: excerpt.lines.join('\n') + rest || '(The file is empty.)' };
}

async function folderText(folder: string, project: string[], draft: Draft | undefined): Promise<string> {
  const roots = [await placeOf(folder, project, draft)];
  const folders = project.map((one) => draft?.toCopy(one) ?? one);
  const query = { roots, folders, pattern: '*', limit: MAX_FOLDER_FILES, signal: AbortSignal.timeout(LISTING_MS) };
  const { paths, total } = await new Search(findRipgrep).glob(query);
  const more = total > paths.length ? [`[And ${total - paths.length} more.]`] : [];
  return (
    [...paths.map((path) => displayPath(project, draft?.toProject(path) ?? path)), ...more].join('\n') ||
    '(The folder has no files.)'
  );
}

function problemsText(folders: string[]): string {
  const { Error: error, Warning: warning } = vscode.DiagnosticSeverity;
  const all = vscode.languages.getDiagnostics();
  const section = (title: string, severity: vscode.DiagnosticSeverity): string[] => {
    const problems = all.flatMap(([uri, diagnostics]) => {
      const wanted = diagnostics.filter((diagnostic) => diagnostic.severity === severity);
      const path = wanted.length > 0 && pathOf(uri);
      return path && isUnguarded(folders, path) ? problemsOf(path, uri, wanted) : [];
    });
    return problems.length > 0 ? [title, describeProblems(folders, problems, MAX_PROBLEMS)] : [];
  };
  const text = [...section('Errors:', error), ...section('Warnings:', warning)].join('\n');
  return text || '(The editor reports no errors or warnings. It may check only open files.)';
}

async function diffText(folders: string[]): Promise<string> {
  if (!vscode.workspace.isTrusted) throw new Error('git is not run in an untrusted workspace.');
  if (folders.length === 0) throw new Error('no folder is open.');
  const texts = folders.map(async (folder) => {
    const diff = await gitDiff(folder, editorsGit()).catch((error) => `(No diff: ${messageOf(error)})`);
    return `${folders.length > 1 ? `In ${folder}:\n` : ''}${diff || '(There are no uncommitted changes.)'}`;
  });
  return (await Promise.all(texts)).join('\n');
}

/** Only the user's own `git.path` counts, never a workspace's. The Git extension finds a git that is not on PATH. */
function editorsGit(): string | undefined {
  const named = vscode.workspace.getConfiguration('git').inspect<string | string[] | null>('path')?.globalValue;
  const extension = vscode.extensions.getExtension<GitExtension>('vscode.git');
  const found = extension?.isActive && extension.exports.enabled ? extension.exports.getAPI(1).git.path : undefined;
  return [named ?? []].flat().find((path) => isAbsolute(path) && existsSync(path)) ?? found;
}

async function terminalText(): Promise<string> {
  const command = await vscode.commands.executeCommand<TerminalCommand | undefined>(LAST_TERMINAL_COMMAND);
  return command
    ? describeCommand(command, BODY_CHARS)
    : '(No command has been seen in a terminal of this window. That needs shell integration.)';
}

/** Some problems of one file, with the lines around them. */
export async function problemChip(uri: vscode.Uri, diagnostics: readonly vscode.Diagnostic[]): Promise<Chip> {
  const document = await vscode.workspace.openTextDocument(uri);
  const line = diagnostics[0]?.range.start.line ?? 0;
  const first = Math.max(line - LINES_AROUND_PROBLEM, 0);
  const code = document.getText(new vscode.Range(first, 0, line + LINES_AROUND_PROBLEM + 1, 0));
  const problems = describeProblems(workspaceFolders(), problemsOf(pathOf(uri) ?? uri.fsPath, uri, diagnostics));
  const label = `${nameOf(uri)}:${line + 1}`;
  const text = problems ? `${problems}\n\nFrom line ${first + 1}:\n${headOf(code, BODY_CHARS).trimEnd()}` : WITHHELD;
  return chipOf('problems', label, '', { from: 'text', label, text, ofProject: true });
}
