import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../protocol/failure.js';
import { isInside } from '../paths.js';
import { findProgram } from '../programs.js';
import type { Launch } from '../shell/shell-program.js';
import { ISOLATION, mountArguments, resolverFiles } from './bubblewrap.js';
import { type Confinement, SandboxFailure, shownPath } from './confinement.js';
import { confinedEnv, KEEP_CARGO_SETTINGS } from './environment.js';
import { FolderScan, type ScanResult } from './folder-scan.js';
import { indexCopies, markingScript } from './git-index.js';
import { isPackageSettings, settingsWithoutLogins, trustedCertificates } from './network.js';
import { createPlaceholders, isPlaceholder, placeholderPaths } from './placeholders.js';
import { SandboxedRun, type SandboxedRunParts, STARTED_FD } from './sandboxed-run.js';
import { BASE_PROFILE, SANDBOX_EXEC, seatbeltProfile } from './seatbelt.js';
import { socketFilter } from './socket-filter.js';
import { existing, wallsOf } from './walls.js';

interface Plan extends Pick<SandboxedRunParts, 'placeholders' | 'startFiles' | 'filter'> {
  args: string[];
  /** As the command sees it. */
  temporary: string;
  findings: ScanResult;
  /** Scripts to run inside before the command. */
  setup: string[];
}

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
      const file = this.#program(untrusted(confinement));
      if (!file) throw new Error('bubblewrap was not found');
      const plan = await (this.platform === 'linux' ? this.#onLinux(confinement, directory) : this.#onMac(confinement));
      const setup = [...plan.setup, ...(confinement.network ? [KEEP_CARGO_SETTINGS] : [])];
      const args = [...plan.args, '--', '/bin/sh', '-c', startScript(setup), 'sh', inner.file, ...inner.args];
      const temporary = { real: join(this.#makeScratch(), 'tmp'), shown: plan.temporary };
      return new SandboxedRun({
        ...plan,
        launch: { file, args, env: confinedEnv(inner.env, confinement, temporary, this.#home) },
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
    const { folders, guardedPlaces, network, private: isDraft } = confinement;
    const shown = (path: string): string => shownPath(confinement, path);
    const scratch = this.#makeScratch();
    const PATH = [...this.#trustedPath(untrusted(confinement)), '/usr/bin', '/bin'].join(delimiter);
    const filter = network && socketFilter();
    const reserved = folders.map((root) => ({ root, paths: isDraft ? [] : placeholderPaths(root, guardedPlaces) }));
    const placeholders = await createPlaceholders(reserved, PATH);
    try {
      const findings = await this.#scan.take(confinement);
      const open = this.#openedFiles(confinement);
      const more = { readOnly: reserved.flatMap(({ paths }) => paths), hidden: hostSockets(), open };
      const walls = wallsOf(findings, confinement, this.#home, more);
      const indexes = isDraft
        ? []
        : await Promise.all(folders.map((root) => indexCopies(root, walls.hidden, scratch, PATH)));
      // Package managers would stop at settings that cannot be opened.
      const settings = walls.hidden
        .filter(isPackageSettings)
        .filter(isFile)
        .map((path) => {
          const substitute = join(scratch, randomUUID());
          writeFileSync(
            substitute,
            network && confinement.excluded(path) !== 'read' ? settingsWithoutLogins(path) : '',
          );
          return { path, substitute };
        });
      const substitutes = [...indexes.flat(), ...settings];
      const mounts = mountArguments(confinement, walls, {
        temporary: join(scratch, 'tmp'),
        home: this.#home,
        programs: this.#path(),
        substitutes,
        needed: network ? [...resolverFiles(), ...trustedCertificates(this.env)] : [],
      });
      const sharing = network ? ['--share-net', '--seccomp', String(STARTED_FD + 2)] : [];
      return {
        args: [...ISOLATION, ...sharing, ...mounts, '--chdir', shown(directory), '--sync-fd', String(STARTED_FD + 1)],
        temporary: '/tmp',
        findings,
        placeholders,
        filter,
        startFiles: substitutes.map(({ substitute }) => substitute),
        setup: isDraft ? folders.flatMap((root) => markingScript(shown(root), walls.hidden.map(shown))) : [],
      };
    } catch (error) {
      placeholders.lease.destroy();
      throw error;
    }
  }

  async #onMac(confinement: Confinement): Promise<Plan> {
    const temporary = join(this.#makeScratch(), 'tmp');
    const findings = await this.#scan.take(confinement);
    const open = this.#openedFiles(confinement);
    const walls = wallsOf(findings, confinement, this.#home, { readOnly: [], hidden: [], open });
    const profile = seatbeltProfile(confinement, walls, temporary, confinement.network ? [] : await hostPorts());
    return { args: ['-p', profile], temporary, findings, setup: [] };
  }

  /** The files that would be hidden, were it not for the grant of the network. */
  #openedFiles({ network }: Confinement): string[] {
    return network ? [...trustedCertificates(this.env), ...(network.secrets ?? []).filter(isAbsolute)] : [];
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
    return this.#scratch;
  }
}

function withoutPlaceholders({ guarded }: ScanResult): Map<string, string> {
  return new Map([...guarded].filter(([path]) => !isPlaceholder(path)));
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** The folders from which no program may run unconfined. */
function untrusted({ folders, shownAt = [] }: Confinement): string[] {
  return [...folders, ...shownAt.map(({ at }) => at)];
}

function startScript(setup: string[]): string {
  const quietly = setup.map((script) => `{ ${script}\n} >/dev/null 2>&1`);
  return [`echo >&${STARTED_FD} && exec ${STARTED_FD}>&- || exit`, ...quietly, 'exec "$@"'].join('\n');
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
