import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../protocol/failure.js';
import { isInside } from '../paths.js';
import { findProgram } from '../programs.js';
import type { Launch } from '../shell/shell-program.js';
import { ISOLATION, mountArguments } from './bubblewrap.js';
import { type Confinement, SandboxFailure } from './confinement.js';
import { Enclosure, type EnclosureParts, STARTED_FD } from './enclosure.js';
import { indexCopies } from './git-index.js';
import { hostPorts, hostSockets } from './host-listeners.js';
import { BASE_PROFILE, SANDBOX_EXEC, seatbeltProfile } from './seatbelt.js';
import { isStandIn, placeStandIns, standInPaths } from './stand-ins.js';
import { type Findings, Survey } from './survey.js';
import { existing, wallsOf } from './walls.js';

interface Plan extends Pick<EnclosureParts, 'standIns' | 'startFiles'> {
  args: string[];
  /** As the command sees it. */
  temporary: string;
  findings: Findings;
}

const ANNOUNCE = ['/bin/sh', '-c', `echo >&${STARTED_FD} && exec "$@" ${STARTED_FD}>&-`, 'sh'];
const INSTALL = 'Install the package bubblewrap, as with `sudo apt install bubblewrap`';
const ALLOW_NAMESPACES =
  'It needs user namespaces, which a container or AppArmor may forbid: on Ubuntu, enable the profile bwrap-userns-restrict';

/** Confines one session's commands with the system's own mechanism. They share a temporary folder. */
export class Sandbox {
  readonly #survey = new Survey();
  readonly #home: string;
  #works = false;
  #scratch: string | undefined;

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly platform = process.platform,
  ) {
    this.#home = env.HOME || homedir();
  }

  /** Why no command can be confined here and what to do about it, if none can. */
  async obstacle(folders: readonly string[]): Promise<string | undefined> {
    if (this.platform !== 'linux' && this.platform !== 'darwin') {
      return 'there is none for this system. On Windows, open the project in WSL 2';
    }
    const wide = [this.#home, tmpdir()].flatMap(existing).find((path) => folders.some((root) => isInside(root, path)));
    if (wide) return `the workspace holds all of ${wide}. Open a project's own folder`;
    if (this.#works) return undefined;
    const program = this.#program(folders);
    if (!program) return `bubblewrap was not found. ${INSTALL}`;
    const args = this.platform === 'linux' ? ISOLATION : ['-p', BASE_PROFILE];
    try {
      await promisify(execFile)(program, [...args, '/bin/sh', '-c', ':'], { cwd: '/', env: {}, timeout: 10_000 });
      this.#works = true;
      return undefined;
    } catch (error) {
      const why = (error as { stderr?: string }).stderr?.trim().replace(/\.$/, '') || `${program} failed`;
      return this.platform === 'linux' ? `${why}. ${ALLOW_NAMESPACES}` : why;
    }
  }

  /** Throws a SandboxFailure. */
  async enclose(inner: Launch, directory: string, confinement: Confinement): Promise<Enclosure> {
    try {
      const file = this.#program(confinement.folders);
      if (!file) throw new Error('bubblewrap was not found');
      const plan = await (this.platform === 'linux' ? this.#onLinux(confinement, directory) : this.#onMac(confinement));
      const args = [...plan.args, '--', ...ANNOUNCE, inner.file, ...inner.args];
      return new Enclosure({
        ...plan,
        launch: { file, args, env: { ...inner.env, ...confinedEnv(plan.temporary) } },
        guarded: withoutStandIns(plan.findings),
        findGuarded: async () => withoutStandIns(await this.#survey.take(confinement)),
      });
    } catch (error) {
      throw new SandboxFailure(messageOf(error));
    }
  }

  async close(): Promise<void> {
    if (this.#scratch) await rm(this.#scratch, { recursive: true, force: true }).catch(() => {});
  }

  async #onLinux(confinement: Confinement, directory: string): Promise<Plan> {
    const { folders, guardedPlaces } = confinement;
    const scratch = this.#makeScratch();
    const PATH = [...this.#trustedPath(folders), '/usr/bin', '/bin'].join(delimiter);
    const reserved = folders.map((root) => ({ root, paths: standInPaths(root, guardedPlaces) }));
    const standIns = await placeStandIns(reserved, PATH);
    try {
      const findings = await this.#survey.take(confinement);
      const more = { readOnly: reserved.flatMap(({ paths }) => paths), hidden: hostSockets() };
      const walls = wallsOf(findings, confinement, this.#home, more);
      const indexes = (await Promise.all(folders.map((root) => indexCopies(root, walls.hidden, scratch, PATH)))).flat();
      const mounts = mountArguments(confinement, walls, {
        temporary: join(scratch, 'tmp'),
        emptyFile: join(scratch, 'empty'),
        home: this.#home,
        programs: this.#path(),
        indexes,
      });
      const args = [...ISOLATION, ...mounts, '--chdir', directory, '--sync-fd', String(STARTED_FD + 1)];
      return { args, temporary: '/tmp', findings, standIns, startFiles: indexes.map(({ copy }) => copy) };
    } catch (error) {
      standIns.lease.destroy();
      throw error;
    }
  }

  async #onMac(confinement: Confinement): Promise<Plan> {
    const temporary = join(this.#makeScratch(), 'tmp');
    const findings = await this.#survey.take(confinement);
    const walls = wallsOf(findings, confinement, this.#home, { readOnly: [], hidden: [] });
    return { args: ['-p', seatbeltProfile(confinement, walls, temporary, await hostPorts())], temporary, findings };
  }

  #program(folders: readonly string[]): string | undefined {
    return this.platform === 'darwin' ? SANDBOX_EXEC : findProgram('bwrap', this.#trustedPath(folders));
  }

  #path(): string[] {
    return this.env.PATH?.split(delimiter).filter((folder) => isAbsolute(folder)) ?? [];
  }

  /** Leaves out the folders in which a confined command could put a program. */
  #trustedPath(folders: readonly string[]): string[] {
    return this.#path()
      .flatMap(existing)
      .filter((path) => !folders.some((root) => isInside(root, path)));
  }

  #makeScratch(): string {
    if (this.#scratch) return this.#scratch;
    this.#scratch = realpathSync(mkdtempSync(join(tmpdir(), 'deckhand-')));
    mkdirSync(join(this.#scratch, 'tmp'));
    writeFileSync(join(this.#scratch, 'empty'), '');
    return this.#scratch;
  }
}

function withoutStandIns({ guarded }: Findings): Map<string, string> {
  return new Map([...guarded].filter(([path]) => !isStandIn(path)));
}

/** The caches in the home folder are read-only. Tools that cannot do with that get one in the temporary folder. */
function confinedEnv(temporary: string): NodeJS.ProcessEnv {
  const caches = ['GOCACHE', 'UV_CACHE_DIR', 'CCACHE_DIR', 'npm_config_cache'];
  return {
    ...Object.fromEntries(caches.map((name) => [name, join(temporary, '.cache', name)])),
    TMPDIR: temporary,
    TMP: temporary,
    TEMP: temporary,
    CARGO_NET_OFFLINE: 'true',
    npm_config_fetch_retries: '0',
    npm_config_update_notifier: 'false',
  };
}
