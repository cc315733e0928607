// The folders that snapshots do not enter: version control, dependencies and build output.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entryAt } from '../../workspace/files/real-path.js';

const VERSION_CONTROL = new Set(['.git', '.hg', '.svn', '.jj']);
const GENERATED = new Set([
  'node_modules',
  '__pycache__',
  '.gradle',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.tox',
  '.turbo',
]);
/** Some projects keep sources under these names. */
const GENERATED_IF_IGNORED = new Set(['build', 'coverage', 'dist', 'obj', 'out', 'target', 'vendor', 'Pods', '.cache']);
/** Python's environments, and caches that say so, as Cargo's and pytest's do. */
const MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG'];

export function isVersionControl(path: string): boolean {
  return VERSION_CONTROL.has(basename(path));
}

export function isSkipped(root: string, folder: string): boolean {
  if (folder === root) return false;
  const name = basename(folder);
  if (VERSION_CONTROL.has(name) || GENERATED.has(name)) return true;
  if (MARKERS.some((marker) => existsSync(join(folder, marker)))) return true;
  return GENERATED_IF_IGNORED.has(name) && isIgnoredByName(root, folder);
}

function isIgnoredByName(root: string, folder: string): boolean {
  const name = basename(folder);
  const spellings = [name, `**/${name}`];
  for (let above = dirname(folder); ; above = dirname(above)) {
    const file = join(above, '.gitignore');
    const lines = entryAt(file)?.isFile() ? readFileSync(file, 'utf8').split('\n') : [];
    const patterns = lines.map((line) => line.trim().replace(/\/$/, ''));
    const anchored = above === dirname(folder) ? [`/${name}`] : [];
    if ([...spellings, ...anchored].some((spelling) => patterns.includes(spelling))) return true;
    if (above === root) return false;
  }
}
