import { readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { OneAtATime } from '../../protocol/one-at-a-time.js';
import { isInside } from '../paths.js';
import { findProgram, pathFolders } from '../programs.js';
import { ISOLATION, type Layout, mountArguments, resolverFiles } from './bubblewrap.js';
import { type Confinement, shownPath } from './confinement.js';
import { indexCopies, markingScript } from './git-index.js';
import { linuxListeners } from './listeners.js';
import { Loopback } from './loopback.js';
import { isPackageSettings, settingsWithoutLogins, trustedCertificates } from './network.js';
import { createPlaceholders, isPlaceholder, placeholderPaths } from './placeholders.js';
import { STARTED_FD } from './sandboxed-run.js';
import type { Scratch } from './scratch.js';
import { socketFilter } from './socket-filter.js';
import { complaintOf, type Plan, type Surroundings, type System } from './system.js';
import { existing, wallsOf } from './walls.js';

const NO_BUBBLEWRAP = 'bubblewrap was not found. Install the package bubblewrap, as with `sudo apt install bubblewrap`';
const NO_NSENTER = 'nsenter was not found. Install the package util-linux';
const ALLOW_NAMESPACES =
  'It needs user namespaces, which a container or AppArmor may forbid: on Ubuntu, enable the profile bwrap-userns-restrict';

export class Linux implements System {
  readonly #loopbackJobs = new OneAtATime();
  #loopback: Loopback | undefined;
  #closed = false;

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  async obstacle(untrusted: readonly string[]): Promise<string | undefined> {
    const { bwrap, nsenter } = this.#programs(untrusted);
    if (!bwrap || !nsenter) return bwrap ? NO_NSENTER : NO_BUBBLEWRAP;
    const complaint = await complaintOf(bwrap, ISOLATION);
    return complaint && `${complaint}. ${ALLOW_NAMESPACES}`;
  }

  async plan(confinement: Confinement, { directory, home, scratch, open, scan }: Surroundings): Promise<Plan> {
    const { folders, guardedPlaces, network, readsOnly, shownAt = [], private: isDraft } = confinement;
    const shown = (path: string): string => shownPath(confinement, path);
    const { bwrap, nsenter, PATH } = this.#programs([...folders, ...shownAt.map(({ at }) => at)]);
    if (!bwrap || !nsenter) throw new Error(bwrap ? NO_NSENTER : NO_BUBBLEWRAP);
    const filter = network && socketFilter();
    const loopback = network ? undefined : await this.#openLoopback(bwrap, nsenter);
    const reserved = folders.map((root) => {
      const paths = isDraft ? [] : placeholderPaths(root, guardedPlaces);
      // Those of a command that still runs must stay while this one has them mounted.
      return { root, paths: readsOnly && !paths.some((path) => isPlaceholder(path)) ? [] : paths };
    });
    const placeholders = await createPlaceholders(reserved, PATH);
    try {
      const findings = await scan();
      const readOnly = reserved.flatMap(({ paths }) => paths);
      const walls = wallsOf(findings, confinement, home, { readOnly, hidden: hostSockets(), open });
      const indexes = (isDraft ? [] : folders).map((root) => indexCopies(root, walls.hidden, scratch.folder, PATH));
      const substitutes = [
        ...(await Promise.all(indexes)).flat(),
        ...settingsSubstitutes(walls.hidden, confinement, scratch),
        ...placeholders.files.map((path) => ({ path, substitute: scratch.newFile('{}\n') })),
      ];
      const mounts = mountArguments(confinement, walls, {
        temporary: scratch.temporary,
        home,
        programs: this.#path(),
        substitutes,
        needed: network ? [...resolverFiles(), ...trustedCertificates(this.env)] : [],
      });
      const command: Plan['prefix'] = [bwrap, ...ISOLATION, '--share-net', ...mounts, '--chdir', shown(directory)];
      command.push('--sync-fd', String(STARTED_FD + 1), ...(filter ? ['--seccomp', String(STARTED_FD + 2)] : []));
      return {
        prefix: loopback ? [...loopback.entry, ...command] : command,
        folders: folders.map(shown),
        temporary: '/tmp',
        findings,
        placeholders,
        filter,
        startFiles: substitutes.map(({ substitute }) => substitute),
        setup: isDraft ? folders.flatMap((root) => markingScript(shown(root), walls.hidden.map(shown))) : [],
        access: {
          listenersOf: linuxListeners(loopback?.pid ?? process.pid),
          connect: loopback?.connect.bind(loopback),
        },
      };
    } catch (error) {
      placeholders.lease.destroy();
      throw error;
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#loopbackJobs.run(async () => this.#loopback?.close());
  }

  #openLoopback(bwrap: string, nsenter: string): Promise<Loopback> {
    return this.#loopbackJobs.run(async () => {
      if (this.#closed) throw new Error('the session is closed');
      if (this.#loopback?.isOpen) return this.#loopback;
      await this.#loopback?.close();
      this.#loopback = await Loopback.open(bwrap, nsenter);
      return this.#loopback;
    });
  }

  #path(): string[] {
    return pathFolders(this.env).filter((folder) => isAbsolute(folder));
  }

  /** Leaves out the folders in which a confined command could put a program. */
  #programs(untrusted: readonly string[]): { bwrap: string | undefined; nsenter: string | undefined; PATH: string } {
    const trusted = this.#path()
      .flatMap(existing)
      .filter((path) => !untrusted.some((root) => isInside(root, path)));
    const all = [...trusted, '/usr/bin', '/bin'];
    return { bwrap: findProgram('bwrap', trusted), nsenter: findProgram('nsenter', all), PATH: all.join(delimiter) };
  }
}

/** Package managers would stop at settings that cannot be opened, and with the network they need them. */
function settingsSubstitutes(
  hidden: string[],
  { network, excluded }: Confinement,
  scratch: Scratch,
): Layout['substitutes'] {
  return hidden
    .filter((path) => isPackageSettings(path) && statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => ({
      path,
      substitute: scratch.newFile(network && excluded(path) !== 'read' ? settingsWithoutLogins(path) : ''),
    }));
}

/** A socket with a path can be reached from any network namespace, even on a read-only mount. */
function hostSockets(): string[] {
  const bound = readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  // Some servers rename their socket, and the table keeps the old name.
  return [...new Set([...bound].map(([, path = '']) => dirname(path)))].flatMap((folder) => {
    try {
      const sockets = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSocket());
      return sockets.map(({ name }) => join(folder, name)).filter((path) => !isPlaceholder(path));
    } catch {
      return [];
    }
  });
}
