import { resolvePath } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { ToolOutput } from '../tool.js';

export interface SearchScope {
  roots: readonly string[];
  /** From each root. */
  glob: string;
}

const MAX_SEARCH_CHARS = 16_000;
export const IGNORED_HINT = 'Ignored folders are searched only when given as path.';

/** The folders that start an absolute, `~` or `..` pattern, up to its first wildcard. */
const LEADING_FOLDERS = /^(?=\/|~\/|\.\.\/|[a-z]:\/)[^*?{]*\//i;

/** Where a search looks. A pattern that names its own starting folder moves the root there, for the guards to see. */
export async function searchScope(workspace: Workspace, path: string | undefined, pattern = ''): Promise<SearchScope> {
  const root = await resolvePath(workspace, path || '.');
  const glob = process.platform === 'win32' ? pattern.replaceAll('\\', '/') : pattern;
  const start = LEADING_FOLDERS.exec(glob)?.[0];
  if (!start) return { roots: path ? [root] : workspace.folders, glob };
  const folder = await resolvePath(workspace, start.startsWith('..') ? `${root}/${start}` : start);
  return { roots: [folder], glob: `./${glob.slice(start.length)}` };
}

export async function unlessStopped(signal: AbortSignal, search: () => Promise<ToolOutput>): Promise<ToolOutput> {
  try {
    return await search();
  } catch (error) {
    if (signal.aborted) return { text: 'The search was stopped.', status: 'cancelled' };
    throw error;
  }
}

/** As many of the first entries as fit in a result, a line each. */
export function fitting(entries: string[]): string[] {
  let size = 0;
  return entries.filter((entry) => {
    size += entry.length + 1;
    return size <= MAX_SEARCH_CHARS;
  });
}
