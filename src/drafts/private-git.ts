// A git folder of the draft's own for each repository in the project. git is run on the copy only while it is made:
// after that its settings are the agent's.
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { bytesAt, type Repository, repositoryAround, tracksBelow } from '../checkpoints/store/repository.js';
import { realPathOf } from '../workspace/files/real-path.js';
import { Git, GitFailure } from '../workspace/git.js';
import { absolutePath, isInside } from '../workspace/paths.js';
import { ALWAYS_IGNORED, matcherOf, type OuterRules, patternsAbove, patternsOf, routeOf } from './ignore-rules.js';
import type { TreeCopy } from './tree-copy.js';

/** What a linked worktree has of the folder that all share. */
const SHARED = ['objects', 'refs', 'packed-refs', 'config', 'hooks', 'info', 'shallow', 'lfs', 'reftable'];
/** These lead to the user's other work trees. */
const LINKS_OUT = ['worktrees', 'commondir', 'gitdir', 'locked'];

/** What the base needs to know of a repository. */
export interface RepositoryFacts {
  rules: OuterRules;
  /** Absolute paths. A tracked file is never ignored. */
  tracked: string[];
  head?: string;
}

/** None if it only lies in one that ignores it, as in a home folder that is kept in git. */
export function repositoryOf(folder: string): Repository | undefined {
  const found = repositoryAround(folder);
  if (!found) return undefined;
  const repository = { top: found.top, own: realPathOf(found.own), common: realPathOf(found.common) };
  if (repository.top === folder) return repository;
  const route = routeOf(repository.top, folder);
  const isIgnored = matcherOf(outerPatterns(repository, folder)).ignores(`${route}/`);
  return isIgnored && !tracksBelow(bytesAt(join(repository.own, 'index')), route) ? undefined : repository;
}

/** The repository of one folder of the project: its top, a submodule, or the project as a subfolder of one. */
export class PrivateGit {
  private readonly gitFolder: string;
  /** A submodule's git folder lies in its parent's, and is copied with that. */
  private readonly isInParent: boolean;

  constructor(
    readonly folder: string,
    private readonly repository: Repository,
    private readonly toCopy: (path: string) => string,
    /** The git folders that are copied to the same place in the project. */
    private readonly copied: readonly string[],
  ) {
    const { own, common } = repository;
    this.isInParent = own === common && copied.some((parent) => isInside(join(parent, 'modules'), own));
    this.gitFolder = toCopy(this.isInParent ? own : join(folder, '.git'));
  }

  async addTo(copy: TreeCopy): Promise<void> {
    const { own, common } = this.repository;
    if (this.isInParent) return;
    const isWanted = (path: string, name: string): boolean =>
      !name.endsWith('.lock') && !(LINKS_OUT.includes(name) && fs.existsSync(join(dirname(path), 'HEAD')));
    // Each submodule of a repository that lies outside gets a folder of its own, if it is in the project at all.
    const skipped = [
      ...(this.copied.includes(own) ? [] : [join(own, 'modules')]),
      ...(own === common ? [] : [join(own, 'reftable'), join(own, 'refs')]),
    ];
    await copy.add(own, this.gitFolder, (path, name) => !skipped.includes(path) && isWanted(path, name));
    if (own === common) return;
    const shared = SHARED.filter((name) => name !== 'objects' || !this.copied.includes(common));
    await copy.add(common, this.gitFolder, (path, name) =>
      dirname(path) === common ? shared.includes(name) : name !== 'sparse-checkout' && isWanted(path, name),
    );
  }

  /** Cuts what still points at the user's repository. */
  async settle(): Promise<void> {
    const { top, own, common } = this.repository;
    const [folder, gitFolder] = [this.toCopy(this.folder), this.gitFolder];
    if (this.isInParent) rewrite(join(folder, '.git'), `gitdir: ${routeOf(folder, gitFolder)}\n`);
    // As a route, it is right both where the copy lies and where the sandbox shows it.
    const workTree = routeOf(gitFolder, resolve(folder, relative(this.folder, top)));
    for (const config of ['config', 'config.worktree'].map((name) => join(gitFolder, name))) {
      const bytes = bytesAt(config);
      const text = bytes.toString('latin1');
      const isInPlace = own === join(this.folder, '.git') && !/^\s*worktree\s*=/im.test(text);
      const core = Buffer.from(`\n[core]\n\tbare = false\n\tworktree = ${JSON.stringify(workTree)}\n`);
      if (text !== '' && !isInPlace) rewrite(config, Buffer.concat([bytes, core]));
    }
    this.#borrowObjects(join(common, 'objects'), join(gitFolder, 'objects'));
    if (own !== common && fs.existsSync(join(own, 'reftable'))) await unlessRefused(() => this.#copyHead());
    if (top === this.folder) return;
    await unlessRefused(() => this.#skipTheRest());
    // The folders above are not copied. Their rules are, for git, and for a search, which stops at the copy's `.git`.
    const names = ['.gitignore', '.ignore'];
    const above = patternsAbove(top, this.folder, (file) => bytesAt(file).toString());
    const rules = [...above, ...names.map((name) => `/${name}`)].join('\n');
    for (const name of names) rewrite(resolve(gitFolder, workTree, name), rules);
  }

  async facts(): Promise<RepositoryFacts> {
    const { top } = this.repository;
    const git = await unlessRefused(() => Git.in(this.folder, envWith(join(this.repository.own, 'index'))));
    const ask = async (...args: string[]): Promise<string> =>
      (git && (await unlessRefused(() => git.text(args)))) ?? '';
    const [listing, head] = await Promise.all([ask('ls-files', '-z'), ask('rev-parse', '--verify', '-q', 'HEAD')]);
    const excludes = git?.config.get('core.excludesfile');
    const patterns = outerPatterns(this.repository, this.folder, excludes && absolutePath(top, excludes));
    return {
      rules: { top, patterns: [...ALWAYS_IGNORED, ...patterns] },
      tracked: listing.split('\0').map((route) => this.folder + sep + route.replaceAll('/', sep)),
      head: head.trim() || undefined,
    };
  }

  /** A worktree inside the project reads the objects of the copy around it. */
  #borrowObjects(original: string, objects: string): void {
    const listed = bytesAt(join(original, 'info', 'alternates')).toString();
    const lenders = fs.existsSync(objects) ? (listed.match(/^[^#\r\n].*/gm) ?? []) : [original];
    const routes = lenders
      .map((lender) => resolve(original, lender))
      .map((lender) => (this.toCopy(lender) === lender ? lender : routeOf(objects, this.toCopy(lender))));
    if (routes.length > 0) rewrite(join(objects, 'info', 'alternates'), `${routes.join('\n')}\n`);
  }

  /** In this format a worktree's HEAD is no file, and the shared table has that of the main one. */
  async #copyHead(): Promise<void> {
    const [users, git] = [
      await Git.in(this.folder, envWith(join(this.repository.own, 'index'))),
      await this.#gitInCopy(),
    ];
    const [commit = '', branch = ''] = (await users.text(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'])).split(
      '\n',
    );
    await git.text(branch === 'HEAD' ? ['update-ref', '--no-deref', 'HEAD', commit] : ['symbolic-ref', 'HEAD', branch]);
  }

  #gitInCopy(): Promise<Git> {
    return Git.in(this.toCopy(this.folder), envWith(join(this.gitFolder, 'index')));
  }

  /** The repository's other files are not in the copy, and must not look deleted. */
  async #skipTheRest(): Promise<void> {
    const git = await this.#gitInCopy();
    const routes = (await git.text(['ls-files', '-z', ':/'])).split('\0');
    const input = routes.filter((route) => route.startsWith('../')).join('\0');
    await git.text(['update-index', '--skip-worktree', '-z', '--stdin'], { input });
  }
}

/** Under a git hook, variables name the user's index and folders, which git would take over the copy's. */
export function envWith(index: string): NodeJS.ProcessEnv {
  const places = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_COMMON_DIR: undefined };
  return { ...process.env, ...places, GIT_INDEX_FILE: index };
}

function outerPatterns({ top, common }: Repository, folder: string, excludesFile?: string): string[] {
  const read = (file: string): string => bytesAt(file).toString();
  const configFolder = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
  const excludes = [excludesFile || join(configFolder, 'git', 'ignore'), join(common, 'info', 'exclude')];
  return [...excludes.flatMap((file) => patternsOf(read(file), '')), ...patternsAbove(top, folder, read)];
}

/** The name may be a link to the user's own file. */
function rewrite(path: string, content: string | Buffer): void {
  if (realPathOf(dirname(path)) !== dirname(path)) return;
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.rmSync(path, { force: true });
  fs.writeFileSync(path, content);
}

/** A draft needs no git. */
async function unlessRefused<Result>(action: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof GitFailure) return undefined;
    throw error;
  }
}
