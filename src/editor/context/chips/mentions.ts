import { dirname, join, sep } from 'node:path';
import * as vscode from 'vscode';
import type { Draft } from '../../../drafts/draft.js';
import type { Chip } from '../../../protocol/input.js';
import { displayPath } from '../../../workspace/paths.js';
import { Search } from '../../../workspace/search/search.js';
import { documentsInTabs, pathOf, workspaceFolders } from '../../workspace/documents.js';
import { findRipgrep } from '../../workspace/ripgrep.js';
import { within } from '../deadlines.js';
import { isUnguarded } from '../secret-documents.js';
import { chipOf, pathChip } from './chip.js';
import { type Candidate, rankPaths } from './rank-paths.js';

const MAX_PATHS = 12;
const MAX_SYMBOLS = 6;
const MAX_INDEXED = 200_000;
const FRESH_MS = 5000;
const LISTING_MS = 30_000;
/** The list does not wait longer for a newer index or for a language server. */
const WAIT_MS = 300;
/** With nothing else to show, a slow server's answer is better than "No matches". */
const LAST_HOPE_MS = 10_000;

const SOURCES = [
  chipOf('problems', 'Problems', 'Errors and warnings', { from: 'problems' }),
  chipOf('diff', 'Git diff', 'Uncommitted changes', { from: 'diff' }),
  chipOf('terminal', 'Terminal', 'The last command and its output', { from: 'terminal' }),
];

interface Entry extends Candidate {
  kind: 'file' | 'folder';
  path: string;
}

/** What `@` offers. Keystrokes are matched against one listing of the workspace. */
export class Mentions {
  #listing: Promise<Entry[]> | undefined;
  #entries: Entry[] | undefined;
  #freshUntil = 0;

  /** With a draft it offers that one's files, and no symbols: the editor knows only those of the user's. */
  constructor(private readonly draft?: Draft) {}

  async find(query: string): Promise<Chip[]> {
    const folders = workspaceFolders();
    const wanted = query.trim().toLowerCase();
    const symbols = this.draft ? Promise.resolve([]) : symbolChips(query.trim(), folders);
    const entries = await this.#index(folders);
    const open = wanted === '' ? documentsInTabs().flatMap(({ uri }) => pathOf(uri) ?? []) : [];
    const chips = [
      ...SOURCES.filter(({ label }) => ` ${label.toLowerCase()}`.includes(` ${wanted}`)),
      ...open.slice(0, MAX_PATHS).map((path) => pathChip('file', path, folders)),
      ...rankPaths(entries, wanted, MAX_PATHS).map(({ kind, path }) => pathChip(kind, path, folders)),
    ];
    chips.push(...((await within(chips.length > 0 ? WAIT_MS : LAST_HOPE_MS, symbols)) ?? []));
    return [...new Map(chips.map((chip) => [chip.ref, chip])).values()];
  }

  async #index(folders: string[]): Promise<Entry[]> {
    if (this.#entries && Date.now() < this.#freshUntil) return this.#entries;
    this.#listing ??= list(folders, this.draft)
      .catch(() => [])
      .then((entries) => {
        this.#entries = entries;
        this.#freshUntil = Date.now() + FRESH_MS;
        this.#listing = undefined;
        return entries;
      });
    return this.#entries ? ((await within(WAIT_MS, this.#listing)) ?? this.#entries) : this.#listing;
  }
}

async function list(roots: string[], draft: Draft | undefined): Promise<Entry[]> {
  await draft?.ready;
  const listed = roots.map((root) => draft?.toCopy(root) ?? root);
  const query = { roots: listed, pattern: '*', limit: MAX_INDEXED, signal: AbortSignal.timeout(LISTING_MS) };
  const paths = (await new Search(findRipgrep).glob(query)).paths.map((path) => draft?.toProject(path) ?? path);
  const folders = new Set(roots);
  for (const path of paths) {
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  // Among several roots, a key starts with its root's name. Slicing is much quicker than `relative`.
  const bases = roots.map((root) => join(roots.length > 1 ? dirname(root) : root, sep));
  const entry = (kind: Entry['kind'], path: string): Entry => {
    const base = bases.find((folder) => path.startsWith(folder)) ?? path;
    const route = path.slice(base.length);
    return { kind, path, key: route.toLowerCase().replaceAll('\\', '/') };
  };
  const entries = [...paths.map((path) => entry('file', path)), ...[...folders].map((path) => entry('folder', path))];
  return entries.filter(({ key }) => key !== '');
}

async function symbolChips(query: string, folders: string[]): Promise<Chip[]> {
  if (!/^[\p{L}_$][\p{L}\p{N}_$]+$/u.test(query)) return [];
  const asked = vscode.commands
    .executeCommand<vscode.SymbolInformation[]>('vscode.executeWorkspaceSymbolProvider', query)
    .then(undefined, () => []);
  const chips: Chip[] = [];
  for (const { name, location } of (await asked) ?? []) {
    const path = name.toLowerCase().includes(query.toLowerCase()) && pathOf(location.uri);
    if (!path || !isUnguarded(folders, path)) continue;
    const { start, end } = location.range;
    const place = `${displayPath(folders, path)}:${start.line + 1}`;
    const chip = chipOf('symbol', name, place, { from: 'file', path, lines: [start.line, end.line] });
    if (chips.push(chip) === MAX_SYMBOLS) break;
  }
  return chips;
}
