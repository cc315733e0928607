import { join } from 'node:path';
import * as vscode from 'vscode';
import { findProgram, pathFolders } from '../../workspace/programs.js';

/** VS Code's own ripgrep, whose place differs between builds and versions, or else the one on PATH. */
export async function findRipgrep(): Promise<string> {
  const packages = ['ripgrep/bin', `ripgrep-universal/bin/${process.platform}-${process.arch}`];
  const places = ['node_modules', 'node_modules.asar.unpacked'].flatMap((modules) =>
    packages.map((folder) => join(vscode.env.appRoot, modules, '@vscode', folder)),
  );
  const name = process.platform === 'win32' ? 'rg.exe' : 'rg';
  const program = findProgram(name, [...places, ...pathFolders(process.env)]);
  if (!program)
    throw new Error('This editor has no ripgrep where VS Code keeps it. Install ripgrep, so that rg is on PATH.');
  return program;
}
