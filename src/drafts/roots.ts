// The two names of each file: the project's, and the copy's.
import { basename, join, relative } from 'node:path';
import { isInside } from '../workspace/paths.js';
import { repositoryOf } from './private-git.js';

export interface Root {
  project: string;
  copy: string;
}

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

/** A path outside the project stays as it is. */
export function toCopy(roots: readonly Root[], path: string): string {
  const root = roots.find(({ project }) => isInside(project, path));
  // The data folder may lie inside the project.
  const isThere = roots.some(({ copy }) => isInside(copy, path));
  return root && !isThere ? join(root.copy, relative(root.project, path)) : path;
}

/** A path outside the copy stays as it is. */
export function toProject(roots: readonly Root[], path: string): string {
  const root = roots.find(({ copy }) => isInside(copy, path));
  return root ? join(root.project, relative(root.copy, path)) : path;
}
