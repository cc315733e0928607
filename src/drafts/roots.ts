// Where each folder of the project lies in the copy.
import { basename, join, relative } from 'node:path';
import { type Root, toCopy } from '../workspace/copy-paths.js';
import { entryAt } from '../workspace/files/real-path.js';
import { isInside } from '../workspace/paths.js';
import { repositoryOf } from './private-git.js';

/** A folder inside another shares its copy. A subfolder of a repository keeps the route from its top, for git. */
export function rootsFor(folders: readonly string[], place: string): Root[] {
  const copied = folders.filter((folder) => !folders.some((other) => other !== folder && isInside(other, folder)));
  const outer = copied.map((project, index) => {
    const top = repositoryOf(project)?.top ?? project;
    return { project, copy: join(place, String(index), basename(top), relative(top, project)) };
  });
  return folders.map((project) => ({ project, copy: toCopy(outer, project) }));
}

export function outermost(roots: readonly Root[]): Root[] {
  return roots.filter((root) => !roots.some((other) => other !== root && isInside(other.project, root.project)));
}

/** A project that is gone must not pass for one whose files were deleted. */
export function requireProject(roots: readonly Root[]): void {
  const gone = outermost(roots).find(({ project }) => !entryAt(project)?.isDirectory());
  if (gone) throw new Error(`${gone.project} has been moved or deleted. Its draft needs it in that place.`);
}
