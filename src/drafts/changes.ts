// The change set: the copy against its base.
import { dirname, isAbsolute, resolve } from 'node:path';
import { guardOn, selfRunningPlaces } from '../permissions/guards.js';
import type { ChangedPath } from '../protocol/drafts.js';
import { Pacer } from '../store/pacer.js';
import { type Root, toCopy, toProject } from '../workspace/copy-paths.js';
import { explained } from '../workspace/files/file-errors.js';
import { realPathOf } from '../workspace/files/real-path.js';
import { displayPath, isInside } from '../workspace/paths.js';
import type { Base } from './base.js';
import { scan } from './scan.js';
import { sizeInWords } from './storage.js';
import type { Step } from './three-way.js';
import { sameContent, sameVersion, textOf, type Version, versionAt } from './versions.js';

export interface DraftChange extends ChangedPath {
  /** Null where there is no file, or it is no text. */
  before: string | null;
  after: string | null;
  /** What the texts do not show: a binary file, a link, a mode, an encoding. */
  remark?: string;
  /** Why it is applied only when it is named, as the rest of a sentence that starts with its name. */
  guard?: string;
}

/** One draft's files and their base. */
export class Changes {
  #selfRunning: string[] | undefined;

  constructor(
    readonly base: Base,
    readonly roots: readonly Root[],
    private readonly home: string,
  ) {}

  /** What the copy holds at a path of the project. */
  versionOf(path: string): Version {
    const version = versionAt(toCopy(this.roots, path));
    const isAbsoluteLink = version?.kind === 'link' && isAbsolute(version.target);
    return isAbsoluteLink ? { kind: 'link', target: toProject(this.roots, version.target) } : version;
  }

  stepOf(path: string, sinceSeen = false): Step {
    return { from: sinceSeen ? this.base.seenVersionOf(path) : this.base.versionOf(path), to: this.versionOf(path) };
  }

  /** In the order of their paths. One file's contents are in memory at a time. */
  async map<Result>(
    take: (change: ChangedPath, step: Step) => Result | Promise<Result>,
    sinceSeen = false,
  ): Promise<Result[]> {
    const { suspects } = await scan(this.base, this.roots, 'copy');
    const [results, pacer]: [Result[], Pacer] = [[], new Pacer()];
    for (const path of sinceSeen ? [...new Set([...suspects, ...this.base.seenPaths])].sort() : suspects) {
      const step = await explained("read the draft's", path, async () => this.stepOf(path, sinceSeen));
      const kind = step.from === null ? 'created' : step.to === null ? 'deleted' : 'changed';
      if (!sameVersion(step.from, step.to)) results.push(await take({ path, kind }, step));
      if (pacer.due) await pacer.pause();
    }
    return results;
  }

  async describe(change: ChangedPath, step: Step): Promise<DraftChange> {
    const [before, after] = [await textOf(change.path, step.from), await textOf(change.path, step.to)];
    const [remark, guard] = [remarkOn(step, before, after), this.guardOn(change.path, step.to)];
    return { ...change, before, after, ...(remark && { remark }), ...(guard && { guard }) };
  }

  guardOn(path: string, version: Version): string | undefined {
    const folders = this.roots.map(({ project }) => project);
    this.#selfRunning ??= folders.flatMap(selfRunningPlaces);
    const boundaries = { folders, readableFolders: [], dataFolder: this.home, selfRunning: this.#selfRunning };
    const guard = guardOn({ access: 'write', path }, boundaries);
    if (guard) return guard.reason.slice(displayPath(folders, path).length + 1, -1);
    if (version?.kind !== 'link') return undefined;
    const leaves = (end: string): boolean => !folders.some((folder) => isInside(folder, end));
    return this.#endsOf(path, version.target).some(leaves) ? 'is a link that leaves the project' : undefined;
  }

  /** Other links may lie on its way, and the project's may differ from the copy's. */
  #endsOf(path: string, target: string): string[] {
    const named = resolve(dirname(path), target);
    try {
      return [named, realPathOf(named), toProject(this.roots, realPathOf(toCopy(this.roots, path)))];
    } catch {
      return [named];
    }
  }
}

function remarkOn({ from, to }: Step, before: string | null, after: string | null): string {
  const shape = (version: Version, text: string | null): string | undefined => {
    if (version === null || text !== null) return undefined;
    if (version.kind === 'link') return `link to ${version.target}`;
    return `binary file of ${sizeInWords(version.kind === 'file' ? version.bytes.length : version.size)}`;
  };
  const [was, is] = [shape(from, before), shape(to, after)];
  const remarks = [from && to && was !== is ? `${is ?? 'text'}, was ${was ?? 'text'}` : (is ?? was)];
  if (before !== null && before === after && !sameContent(from, to)) remarks.push('encoding changed');
  if (to?.kind === 'file' && from?.kind === 'file' && from.mode !== to.mode)
    remarks.push(`mode ${to.mode.toString(8)}, was ${from.mode.toString(8)}`);
  else if (to?.kind === 'file' && from?.kind !== 'file' && to.mode & 0o100) remarks.push('executable');
  return remarks.filter(Boolean).join('; ');
}
