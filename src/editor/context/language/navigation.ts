import * as vscode from 'vscode';
import { fitting } from '../../../tools/support/search-scope.js';
import type { PrepareContext, ToolOutput } from '../../../tools/tool.js';
import { headOf } from '../../../workspace/cut-text.js';
import { realPathOf } from '../../../workspace/files/real-path.js';
import { displayPath, isInside } from '../../../workspace/paths.js';
import { pathOf } from '../../workspace/documents.js';
import { isUnguarded } from '../secret-documents.js';
import { splitName } from './source-text.js';
import { askServer, kindName, type Symbols, type Target } from './symbols.js';

const MAX_RESULTS = 100;
const MAX_LINE_CHARS = 200;
const MAX_HOVER_CHARS = 3000;
const CONTAINERS = /^(module|namespace|package|class|interface|enum|struct|object)$/;

interface Found {
  path: string;
  line: number;
}

/** Answers one `code_navigate` call. `asked` is the file that the call names, whose guards it has passed. */
export class Navigation {
  constructor(
    private readonly symbols: Symbols,
    private readonly context: PrepareContext,
    private readonly asked: string | undefined,
  ) {}

  async definition(target: Target): Promise<ToolOutput> {
    return this.#quote(await locate('Definition', target), 'definition');
  }

  async references(target: Target): Promise<ToolOutput> {
    await this.symbols.preload(await this.symbols.filesWith(target.name, this.asked));
    return this.#quote(await locate('Reference', target), 'reference');
  }

  async hover(target: Target): Promise<ToolOutput> {
    for (const position of target.positions) {
      const hovers = (await askServer<vscode.Hover[]>('Hover', target.document.uri, position)) ?? [];
      const parts = hovers.flatMap(({ contents }) =>
        contents.map((one) => (typeof one === 'string' ? one : one.value)),
      );
      const text = parts.join('\n').trim();
      if (text === '') continue;
      // A hover shows a constant's value and its comments. The editor's own standard library is no one's secret.
      const sources = await locate('Definition', { ...target, positions: [position] });
      const editorFolder = realPathOf(vscode.env.appRoot);
      const guarded = sources.find(({ path }) => !this.#mayQuote(path) && !isInside(editorFolder, path));
      if (!guarded) return { text: headOf(text, MAX_HOVER_CHARS) };
      if (this.context.isHidden?.(guarded.path)) break;
      return { text: `It is defined at ${this.#name(guarded)}, which needs read_file.` };
    }
    return listed([], 0, 'result');
  }

  /** Leaves out what is local to a function. */
  async outline(path: string): Promise<ToolOutput> {
    const entries = await this.symbols.outline(await this.symbols.load(path));
    const lines: string[] = [];
    let localBelow = Infinity;
    for (const { symbol, owners } of entries) {
      if (owners.length > localBelow) continue;
      const kind = kindName(symbol.kind);
      localBelow = CONTAINERS.test(kind) ? Infinity : owners.length;
      const { start, end } = symbol.range;
      const span = `${start.line + 1}${end.line > start.line ? `-${end.line + 1}` : ''}`;
      lines.push(`${' '.repeat(owners.length)}${span} ${kind} ${headOf(symbol.name, MAX_LINE_CHARS)}`);
    }
    return listed(lines, lines.length, 'symbol');
  }

  async search(query: string): Promise<ToolOutput> {
    const { name } = splitName(query);
    // A server starts with the first file of its language.
    const paths = await this.symbols.filesWith(name);
    const code = paths.filter((path) => !/\.(md|txt|jsonc?|ya?ml|lock)$/i.test(path));
    if (code[0]) await this.symbols.find(code[0], name, undefined).catch(() => undefined);
    await this.symbols.preload(code);
    const found = (await askServer<vscode.SymbolInformation[]>('WorkspaceSymbol', name)) ?? [];
    const isExact = (symbol: vscode.SymbolInformation): number => Number(splitName(symbol.name).name === name);
    const lines = found
      .toSorted((a, b) => isExact(b) - isExact(a))
      .flatMap((symbol) => {
        const [at] = foundAt(symbol.location);
        const title = headOf(symbol.name, MAX_LINE_CHARS);
        return at && this.#mayQuote(at.path) ? [`${this.#name(at)} ${kindName(symbol.kind)} ${title}`] : [];
      });
    return listed(lines.slice(0, MAX_RESULTS), lines.length, 'symbol');
  }

  async #quote(all: Found[], noun: string): Promise<ToolOutput> {
    const { workspace, isHidden } = this.context;
    const unique = new Map(all.filter(({ path }) => !isHidden?.(path)).map((at) => [this.#name(at), at]));
    const found = [...unique.values()].sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
    const entries: string[] = [];
    let file = { path: '', lines: [] as string[] };
    for (const { path, line } of found.slice(0, MAX_RESULTS)) {
      const heading = path === file.path ? '' : `${displayPath(workspace.folders, path)}\n`;
      if (heading) {
        const text = this.#mayQuote(path) ? await workspace.files.read(path).catch(() => null) : null;
        file = { path, lines: text?.split(/\r\n?|\n/) ?? [] };
      }
      entries.push(`${heading}${line}:${headOf(file.lines[line - 1]?.trim() ?? '[not shown]', MAX_LINE_CHARS)}`);
    }
    return listed(entries, found.length, noun);
  }

  #mayQuote(path: string): boolean {
    return path === this.asked || (isUnguarded(this.context.workspace.folders, path) && !this.context.isHidden?.(path));
  }

  #name({ path, line }: Found): string {
    return `${displayPath(this.context.workspace.folders, path)}:${line}`;
  }
}

async function locate(provider: string, { document, positions }: Target): Promise<Found[]> {
  for (const position of positions) {
    const places = await askServer<(vscode.Location | vscode.LocationLink)[]>(provider, document.uri, position);
    if (places?.length) return places.flatMap(foundAt);
  }
  return [];
}

function foundAt(place: vscode.Location | vscode.LocationLink): Found[] {
  const [uri, range] =
    'targetUri' in place
      ? [place.targetUri, place.targetSelectionRange ?? place.targetRange]
      : [place.uri, place.range];
  const path = pathOf(uri);
  return path ? [{ path, line: range.start.line + 1 }] : [];
}

function listed(entries: string[], total: number, noun: string): ToolOutput {
  const shown = fitting(entries);
  if (shown.length < total) shown.push(`[And ${total - shown.length} more.]`);
  return {
    text: shown.join('\n') || `The language server found no ${noun}s. Try grep_search.`,
    detail: { kind: 'summary', summary: `${total} ${noun}${total === 1 ? '' : 's'}` },
  };
}
