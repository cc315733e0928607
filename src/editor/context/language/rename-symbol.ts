import type * as vscode from 'vscode';
import * as z from 'zod';
import { mergeChanges } from '../../../changes/merge.js';
import type { FileChange } from '../../../protocol/effects.js';
import { messageOf } from '../../../protocol/failure.js';
import type { ToolDeclaration } from '../../../protocol/tools.js';
import { defineTool, type PrepareContext, type Tool } from '../../../tools/tool.js';
import { displayPath, resolvePath } from '../../../workspace/paths.js';
import { documentAt, pathOf, readsAs } from '../../workspace/documents.js';
import { replaceAll } from './source-text.js';
import { askServer, type Symbols, type Target } from './symbols.js';

const MAX_FILES = 200;
const MAX_NAMED_LEFTOVERS = 10;

export const RENAME_SYMBOL_TOOL: ToolDeclaration = {
  name: 'rename_symbol',
  kind: 'edit',
  family: 'Edit',
  pathArgument: 'file_path',
  label: { icon: 'replace-all', verb: 'Rename', argument: 'symbol' },
};

export function renameSymbolTool(symbols: Symbols): Tool {
  return defineTool({
    ...RENAME_SYMBOL_TOOL,
    description: 'Rename a symbol in all files. Name the file that declares it.',
    schema: z.object({ file_path: z.string(), symbol: z.string(), new_name: z.string(), line: z.number().optional() }),
    async prepare({ file_path, symbol, new_name, line }, context) {
      if (!/^[^\s.,;:()[\]{}"'`=/\\\d][^\s.,;:()[\]{}"'`=/\\]*$/.test(new_name)) {
        throw new Error('new_name must be a bare name.');
      }
      const path = await resolvePath(context.workspace, file_path);
      // Reading it here puts the errors below under its guards.
      await context.textOf(path);
      const target = await symbols.find(path, symbol, line);
      await symbols.preload(await symbols.filesWith(target.name, path));
      const changes: FileChange[] = [];
      for (const [uri, edits] of await editsOf(target, new_name, line)) {
        const change = await changeOf(uri, edits, context);
        if (change.after !== change.before) changes.push(change);
      }
      if (changes.length === 0) throw new Error('This rename changes nothing.');
      return {
        subject: `${target.name} to ${new_name}`,
        changes,
        note: async () => leftovers(target.name, await symbols.filesWith(target.name).catch(() => []), context),
      };
    },
  });
}

/** A rename must not guess which of two namesakes is meant. */
async function editsOf(
  { document, name, positions, declaredAt }: Target,
  newName: string,
  line: number | undefined,
): Promise<[vscode.Uri, vscode.TextEdit[]][]> {
  const onLine = positions.filter((position) => position.line + 1 === line);
  if (onLine.length === 0 && new Set(declaredAt).size > 1) {
    throw new Error(`${name} is declared on lines ${declaredAt.join(', ')}. Give one of them as line.`);
  }
  let refusal = 'it found nothing to rename there';
  for (const position of onLine.length > 0 ? onLine : positions) {
    const edit = await askServer<vscode.WorkspaceEdit>('DocumentRename', document.uri, position, newName).catch(
      (error) => {
        refusal = messageOf(error);
      },
    );
    const entries = edit?.entries() ?? [];
    if (entries.length > MAX_FILES) throw new Error(`This rename is over the limit of ${MAX_FILES} files.`);
    if (entries.length > 0) return entries;
  }
  throw new Error(`The language server cannot rename ${name}: ${refusal}`);
}

async function changeOf(uri: vscode.Uri, edits: vscode.TextEdit[], context: PrepareContext): Promise<FileChange> {
  const { folders, files } = context.workspace;
  const path = pathOf(uri);
  if (!path) throw new Error('This rename reaches something that is not a saved file. Use edit.');
  const [before, present, document] = [await context.textOf(path), await files.read(path), await documentAt(path)];
  const label = displayPath(folders, path);
  const { text, removed } = replaceAll(present ?? '', edits);
  const fits = document && edits.every(({ range }, index) => document.getText(range) === removed[index]);
  if (before === null || present === null || !fits || !readsAs(document, present)) {
    throw new Error(`The language server does not see ${label} as it is. Try again, or use edit.`);
  }
  const after = mergeChanges(present, before, text);
  if (after === undefined) throw new Error(`An earlier edit changes the same lines of ${label}. Rename after it.`);
  return { kind: 'write', path, before, after };
}

function leftovers(name: string, paths: string[], { workspace, isHidden }: PrepareContext): string {
  const labels = paths.filter((path) => !isHidden?.(path)).map((path) => displayPath(workspace.folders, path));
  const more = labels.length > MAX_NAMED_LEFTOVERS ? ' and more' : '';
  const named = labels.slice(0, MAX_NAMED_LEFTOVERS).join(', ');
  return named && `The word ${name} still occurs in ${named}${more}.`;
}
