import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { entriesOf } from '../workspace/files/real-path.js';
import { runsByItself } from './guards.js';
import { realOrSame } from './path-rules.js';

/** The real places behind a folder's guarded names, such as the script that a git hook links to. */
export function selfRunningPlaces(root: string): string[] {
  const guarded = entriesOf(root).filter(({ name }) => runsByItself(name));
  const places = guarded.map(({ name }) => join(root, name));
  if (guarded.some(({ name }) => name === '.git')) places.push(...gitPlaces(root));
  const links = places.flatMap((place) =>
    entriesOf(place)
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => join(place, name)),
  );
  return [...places, ...links].map(realOrSame);
}

function gitPlaces(root: string): string[] {
  const git = resolve(root, /^gitdir: *(.+?)\s*$/m.exec(textOf(join(root, '.git')))?.[1] ?? '.git');
  const hooks = /^\s*hookspath\s*=\s*"?([^"#;\r\n]+)/im.exec(textOf(join(git, 'config')))?.[1]?.trim();
  return [git, join(git, 'hooks'), ...(hooks ? [resolve(root, hooks)] : [])];
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
