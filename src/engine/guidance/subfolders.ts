import { join, relative, sep } from 'node:path';
import type { Entry, NoteEntry } from '../../protocol/entries.js';
import { displayPath, isInside } from '../../workspace/paths.js';
import type { Context } from '../context/context.js';
import { instructionsIn } from './instructions.js';
import type { GuidanceSource } from './read-guidance.js';

/** A subfolder's instructions reach the model when its work first touches a file there. */
export class SubfolderInstructions {
  readonly #byFolder = new Map<string, NoteEntry[]>();

  constructor(private readonly source: GuidanceSource) {}

  async notesFor(results: readonly Entry[], context: Context): Promise<NoteEntry[]> {
    const notes = new Set<NoteEntry>();
    for (const path of this.source.trusted ? results.flatMap(pathsOf) : []) {
      const root = this.source.workspace.folders.find((folder) => isInside(folder, path));
      if (root === undefined) continue;
      for (const folder of foldersBetween(root, path)) {
        for (const note of this.#byFolder.get(folder) ?? (await this.#read(folder, root))) notes.add(note);
      }
    }
    return [...notes].filter(({ topic }) => context.lastNote(topic) === undefined);
  }

  async #read(folder: string, root: string): Promise<NoteEntry[]> {
    const scope = displayPath(this.source.workspace.folders, folder);
    const notes = (await instructionsIn(folder, root, this.source)).map(
      ({ label, text }): NoteEntry => ({
        type: 'note',
        topic: label,
        text: `For files in ${scope}, follow ${label}:\n${text}`,
      }),
    );
    this.#byFolder.set(folder, notes);
    return notes;
  }
}

function pathsOf(entry: Entry): string[] {
  const detail = entry.type === 'tool_result' && entry.status === 'ok' ? entry.detail : undefined;
  if (detail?.kind === 'diff') return detail.files.map(({ path }) => path);
  return detail?.kind === 'summary' && detail.path ? [detail.path] : [];
}

/** A dependency's instructions are not the user's. */
function foldersBetween(root: string, file: string): string[] {
  const names = relative(root, file).split(sep).slice(0, -1);
  const dependency = names.findIndex((name) => ['node_modules', 'vendor', 'site-packages'].includes(name));
  return names
    .slice(0, dependency === -1 ? undefined : dependency)
    .map((_, depth) => join(root, ...names.slice(0, depth + 1)));
}
