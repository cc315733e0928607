import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../protocol/failure.js';
import { isInside } from '../paths.js';
import { findProgram } from '../programs.js';
import type { Launch } from '../shell/shell-program.js';
import { ISOLATION, mountArguments } from './bubblewrap.js';
import { type Confinement, SandboxFailure } from './confinement.js';
import { FolderScan, type ScanResult } from './folder-scan.js';
import { indexCopies } from './git-index.js';
import { createPlaceholders, isPlaceholder, placeholderPaths } from './placeholders.js';
import { SandboxedRun, type SandboxedRunParts, STARTED_FD } from './sandboxed-run.js';
import { BASE_PROFILE, SANDBOX_EXEC, seatbeltProfile } from './seatbelt.js';
import { existing, wallsOf } from './walls.js';

interface Plan extends Pick<SandboxedRunParts, 'placeholders' | 'startFiles'> {
  args: string[];
  /** As the command sees it. */
  temporary: string;
  findings: ScanResult;
}

const ANNOUNCE = ['/bin/sh', '-c', `echo >&${STARTED_FD} && exec "$@" ${STARTED_FD}>&-`, 'sh'];
const INSTALL = 'Install the package bubblewrap, as with `sudo apt install bubblewrap`';
const ALLOW_NAMESPACES =
  'It needs user namespaces, which a container or AppArmor may forbid: on Ubuntu, enable the profile bwrap-userns-restrict';

/** Confines one session's commands with the system's own mechanism. They share a temporary folder. */
export class Sandbox {
  readonly #scan = new FolderScan();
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
  async wrap(inner: Launch, directory: string, confinement: Confinement): Promise<SandboxedRun> {
    try {
      const file = this.#program(confinement.folders);
      if (!file) throw new Error('bubblewrap was not found');
      const plan = await (this.platform === 'linux' ? this.#onLinux(confinement, directory) : this.#onMac(confinement));
      const args = [...plan.args, '--', ...ANNOUNCE, inner.file, ...inner.args];
      return new SandboxedRun({
        ...plan,
        launch: { file, args, env: { ...inner.env, ...confinedEnv(plan.temporary) } },
        guarded: withoutPlaceholders(plan.findings),
        findGuarded: async () => withoutPlaceholders(await this.#scan.take(confinement)),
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
    const reserved = folders.map((root) => ({ root, paths: placeholderPaths(root, guardedPlaces) }));
    const placeholders = await createPlaceholders(reserved, PATH);
    try {
      const findings = await this.#scan.take(confinement);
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
      return { args, temporary: '/tmp', findings, placeholders, startFiles: indexes.map(({ copy }) => copy) };
    } catch (error) {
      placeholders.lease.destroy();
      throw error;
    }
  }

  async #onMac(confinement: Confinement): Promise<Plan> {
    const temporary = join(this.#makeScratch(), 'tmp');
    const findings = await this.#scan.take(confinement);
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

function withoutPlaceholders({ guarded }: ScanResult): Map<string, string> {
  return new Map([...guarded].filter(([path]) => !isPlaceholder(path)));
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

/** On Linux, a socket with a path can be reached from any network namespace, even on a read-only mount. */
function hostSockets(): string[] {
  const bound = readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  // Some servers rename their socket, and the table keeps the old name.
  return [...new Set([...bound].map(([, path = '']) => dirname(path)))].flatMap((folder) => {
    try {
      const sockets = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSocket());
      return sockets.map(({ name }) => join(folder, name));
    } catch {
      return [];
    }
  });
}

/** On macOS, a sandbox shares the machine's loopback. */
async function hostPorts(): Promise<number[]> {
  const { stdout } = await promisify(execFile)('/usr/sbin/netstat', ['-an', '-p', 'tcp'], { maxBuffer: 2 ** 26 });
  return [...new Set([...stdout.matchAll(/\.(\d+) +\S+ +LISTEN/g)].map(([, port]) => Number(port)))];
}
