// Linux's sandbox: new namespaces, and the machine's files mounted read-only.
import { readlinkSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside } from '../paths.js';
import { type Confinement, pathBehind, shownPath, type Walls } from './confinement.js';
import { existing } from './walls.js';

/** Without the last option, root could lift the walls. */
export const ISOLATION = [
  '--unshare-all',
  '--ro-bind',
  '/',
  '/',
  '--dev',
  '/dev',
  '--proc',
  '/proc',
  '--cap-drop',
  'ALL',
];

export interface Layout {
  /** Becomes /tmp. */
  temporary: string;
  home: string;
  /** The folders of the PATH. */
  programs: string[];
  /** Files to show, read-only, in the place of others, hidden or not. */
  substitutes: { path: string; substitute: string }[];
  /** Files to show even if they lie in a folder that starts empty. */
  needed: string[];
}

type Mount = [option: string, source: string, target: string] | [option: string, target: string];

export function mountArguments(confinement: Confinement, walls: Walls, layout: Layout): string[] {
  const shown = (path: string): string => shownPath(confinement, path);
  const folders = confinement.folders.map(shown);
  // Other programs keep their sockets and scratch files in these.
  const emptied = ['/run', '/var/tmp'].flatMap(existing);
  const isReplaced = (path: string): boolean => ['/tmp', '/dev', ...emptied].some((place) => isInside(place, path));
  const broughtBack = [layout.home, ...confinement.readableFolders]
    .flatMap(existing)
    .filter((path) => pathBehind(confinement, path) === path);
  const isShown = (path: string): boolean =>
    !isReplaced(path) || [...folders, ...broughtBack].some((folder) => isInside(folder, path));
  const hidden = walls.hidden.filter((path) => isShown(shown(path)));
  const hiddenFolders = hidden.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const substitutes = layout.substitutes.filter(({ path }) => isShown(shown(path)));
  const isItself = (wall: string): boolean => !substitutes.some(({ path }) => path === wall);
  const needed = [...new Set(layout.needed)].filter((path) => !isShown(path));

  // NixOS and fnm keep their programs behind links in /run.
  const programs = [...new Set(layout.programs)].filter((path) => !isShown(path) && path.split('/').length > 2);
  const programMounts = programs.flatMap((path) =>
    existing(path).map((real): Mount => [isShown(real) ? '--symlink' : '--ro-bind', real, path]),
  );
  // The mount points in /tmp outlast the command, which must not be able to swap a folder above one for a link.
  const inTmp = [...folders, ...broughtBack, ...programs, ...needed].flatMap(
    (path) => /^\/tmp\/[^/]+(?=\/)/.exec(path) ?? [],
  );

  const mounts: Mount[] = [
    ['--bind', layout.temporary, '/tmp'],
    ...[...emptied, ...new Set(inTmp)].map((path): Mount => ['--tmpfs', path]),
    ...programMounts,
    ...[...broughtBack, ...needed].map((path): Mount => ['--ro-bind', path, path]),
    ...[...confinement.folders, ...walls.pinned].map(
      (path): Mount => [confinement.readsOnly ? '--ro-bind' : '--bind', path, shown(path)],
    ),
    ...walls.readOnly.filter(isItself).map((path): Mount => ['--ro-bind', path, shown(path)]),
    ...hidden
      .filter(isItself)
      .map(
        (path): Mount =>
          hiddenFolders.includes(path) ? ['--tmpfs', shown(path)] : ['--ro-bind', '/dev/null', shown(path)],
      ),
    ...substitutes.map(({ path, substitute }): Mount => ['--ro-bind', substitute, shown(path)]),
  ];
  // A mount covers the earlier ones below it.
  const depth = (mount: Mount): number => (mount[2] ?? mount[1]).split('/').length;
  const ordered = mounts.sort((a, b) => depth(a) - depth(b));
  return [...ordered.flat(), ...hiddenFolders.flatMap((path) => ['--remount-ro', shown(path)])];
}

/** Where /etc/resolv.conf leads, which is often into /run. */
export function resolverFiles(): string[] {
  const link = '/etc/resolv.conf';
  return existing(link).flatMap((real) => (real === link ? [] : [real, resolve('/etc', readlinkSync(link))]));
}
