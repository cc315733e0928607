// A Python environment holds the project's absolute path: in its programs' first lines, and for each editable install.
// That is right while the sandbox shows the copy there. For any other command it would run the user's code.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Root, textInCopy, textInProject } from '../workspace/copy-paths.js';
import { entriesOf, entryAt, realPathOf } from '../workspace/files/real-path.js';

const MAX_SCRIPT_BYTES = 256 * 1024;
const EDITABLE_INSTALL = /\.(pth|egg-link)$|^_+editable_.*\.py$/;

/** Makes those among `folders` that are such an environment name the project's folders, or the copy's. */
export function pointEnvironments(folders: readonly string[], roots: readonly Root[], side: keyof Root): void {
  for (const path of folders.filter((folder) => entryAt(join(folder, 'pyvenv.cfg'))).flatMap(filesWithPaths)) {
    const stats = entryAt(path);
    // A link could lead to the user's own file.
    if (!stats?.isFile() || stats.size > MAX_SCRIPT_BYTES || realPathOf(path) !== path) continue;
    const text = readFileSync(path, 'utf8');
    const pointed = (side === 'copy' ? textInCopy : textInProject)(roots, text);
    if (pointed !== text && !/[\0\ufffd]/.test(text)) writeFileSync(path, pointed);
  }
}

function filesWithPaths(environment: string): string[] {
  const below = (folder: string): string[] => entriesOf(folder).map(({ name }) => join(folder, name));
  const libraries = [join(environment, 'Lib'), ...below(join(environment, 'lib'))];
  const installs = libraries.flatMap((library) => {
    const packages = join(library, 'site-packages');
    return entriesOf(packages).flatMap(({ name }) => (EDITABLE_INSTALL.test(name) ? join(packages, name) : []));
  });
  return [...below(join(environment, 'bin')), ...below(join(environment, 'Scripts')), ...installs];
}
