import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { hasCode } from '../files/file-errors.js';
import { foldersAbove } from '../paths.js';
import { isPlaceholder } from '../sandbox/placeholders.js';
import { MATCH_FORMAT, type MatchedLine, MatchReader } from './match-reader.js';

const COMMON = ['--no-config', '--no-ignore-messages', '--hidden', '--glob=!.git', '--null'];
/** Unlike a .gitignore, these reach into a repository below them. */
const OWN_RULES = ['.ignore', '.rgignore'];
const MAX_COMPLAINT_CHARS = 20_000;
/** A complaint about one file or folder, after which the search goes on. */
const UNREADABLE = /^(?:rg: )?\.\/(.*?): .*$/gm;

/** Runs ripgrep 13 or later on one folder or file. A route is a path from `folder`, with forward slashes. */
export class Ripgrep {
  /** The routes of the first files and folders that could not be searched. */
  readonly unreadable = new Set<string>();

  private constructor(
    private readonly program: string,
    readonly signal: AbortSignal,
    readonly folder: string,
    /** Set if one file of that folder is searched. */
    readonly file?: string,
    private readonly targets = [file ?? ''],
  ) {}

  static async on(root: string, program: string, signal: AbortSignal): Promise<Ripgrep> {
    const stats = await stat(root).catch((error: unknown) => {
      if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
      throw new Error(`${root} does not exist. Leave out path to search the whole workspace.`);
    });
    if (stats.isDirectory()) return new Ripgrep(program, signal, root);
    if (stats.isFile()) return new Ripgrep(program, signal, dirname(root), basename(root));
    throw new Error(`${root} is a pipe, socket or device, which cannot be searched.`);
  }

  /** Searches these files of the folder alone, whatever the ignore rules say. */
  among(routes: string[]): Ripgrep {
    return new Ripgrep(this.program, this.signal, this.folder, undefined, routes);
  }

  /** For `args` that make ripgrep print names alone. They come in no fixed order. */
  listRoutes(args: string[], take: (route: string) => void): Promise<void> {
    let rest = '';
    return this.run(args, undefined, 'utf8', (chunk) => {
      const entries = (rest + chunk).split('\0');
      rest = entries.pop() ?? '';
      for (const entry of entries) take(entry.slice('./'.length));
      return true;
    });
  }

  /** Searches `text` in place of the root, if there is one. `take` returns false when it has enough. */
  async findLines(
    args: string[],
    text: string | undefined,
    take: (line: MatchedLine) => boolean,
  ): Promise<{ binaries: string[] }> {
    const reader = new MatchReader();
    await this.run([...MATCH_FORMAT, ...args], text, 'latin1', (chunk) => reader.read(chunk).every(take));
    return reader;
  }

  private run(
    args: string[],
    text: string | undefined,
    encoding: BufferEncoding,
    consume: (chunk: string) => boolean,
  ): Promise<void> {
    const { program, folder, signal } = this;
    const targets = text === undefined ? this.targets.map((route) => `./${route}`) : ['-'];
    const argv = [...COMMON, ...ignoreArguments(folder), '--path-separator=/', ...args, '--', ...targets];
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const child = spawn(program, argv, { cwd: folder, signal, windowsHide: true });
      // First, as a child that lacked file descriptors has no streams, and still emits this.
      child.on('error', (error) => reject(new Error(`ripgrep could not run: ${error.message}`)));
      // ripgrep stops reading once it has enough matches.
      child.stdin.on('error', () => undefined).end(text);
      let complaint = '';
      let satisfied = false;
      child.stdout.setEncoding(encoding).on('data', (chunk: string) => {
        if (satisfied || consume(chunk)) return;
        satisfied = true;
        child.kill();
      });
      child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
        complaint = (complaint + chunk).slice(0, MAX_COMPLAINT_CHARS);
      });
      child.on('close', (code, killedBy) => {
        const unreadable = [...complaint.matchAll(UNREADABLE)].map(([, route = '']) => route);
        for (const route of unreadable) this.unreadable.add(route);
        const wentOn = unreadable.length > 0 || complaint === '' || complaint.includes('No files were searched');
        if (satisfied || code === 0 || code === 1 || (code === 2 && wentOn)) resolve();
        else reject(new Error(explain(complaint) || `ripgrep ended with ${killedBy ?? `code ${code}`}.`));
      });
    });
  }
}

function ignoreArguments(folder: string): string[] {
  const above = foldersAbove(folder);
  const top = [folder, ...above].find((place) => existsSync(join(place, '.git')));
  // Inside a repository this flag would also apply the .gitignore files above it, which git does not.
  // Without it, ripgrep would take the sandbox's placeholder for the top of one, and drop the rules above that.
  if (top === undefined || isPlaceholder(join(top, '.git'))) return ['--no-require-git'];
  // To try each path on the folders above, even where they hold no rules for it, makes a walk a fifth slower.
  const inherits = top !== folder || above.some((place) => OWN_RULES.some((name) => existsSync(join(place, name))));
  return inherits ? [] : ['--no-ignore-parent'];
}

function explain(complaint: string): string {
  if (!/regex|PCRE2/.test(complaint)) return complaint.trim();
  const cause = /^error: (.+)$/m.exec(complaint)?.[1] ?? complaint.trim();
  return `The pattern is not a valid regular expression: ${cause}. To match ( ) [ ] { } . * + ? | as text, put \\ before it.`;
}
