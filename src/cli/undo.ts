import { UNCOVERED, type UndoResult } from '../protocol/undo.js';
import { oneLine } from '../protocol/visible-text.js';
import { displayPath } from '../workspace/paths.js';
import { EXIT } from './exit.js';
import { print, tell } from './stdio.js';
import { isChatId, withStoredChat } from './stored-chat.js';

/** Takes back a chat's last changes, or that undo. */
export async function reverse(direction: 'undo' | 'redo', args: string[]): Promise<number> {
  const all = direction === 'undo' && args.includes('--all');
  const [id, ...more] = args.filter((arg) => !(all && arg === '--all'));
  if (more.length > 0 || (id !== undefined && !isChatId(id))) {
    const takes = direction === 'undo' ? "only --all and a chat's id" : "a chat's id or nothing";
    throw new Error(`"deckhand ${direction}" takes ${takes}. If this is a task, put it in quotes.`);
  }
  const { result, project, chats } = await withStoredChat(id, direction, async (chat, _, chats) => ({
    result: await chat[direction](undefined, { all }),
    project: chat.project,
    chats,
  }));
  const { restored, conflicts, uncertain, uncovered, earlierCopies } = result;
  const nameOf = (path: string): string => displayPath(project.folders, path);
  for (const path of restored) print(nameOf(path));
  const earlier = (copy: string | undefined): string => (copy ? `. What it held before is in ${copy}` : '');
  const explained = new Set(uncovered.map(({ path }) => path));
  for (const path of conflicts.filter((path) => !explained.has(path))) {
    const name = oneLine(nameOf(path));
    tell(`Left alone, as it may be the only copy or has changed since: ${name}${earlier(earlierCopies?.[path])}`);
  }
  for (const { path, reason, earlierCopy } of uncovered) {
    tell(`Cannot ${direction}: ${oneLine(nameOf(path))} (${reason})${earlier(earlierCopy)}`);
  }
  for (const path of uncertain) tell(`Left alone, as it is uncertain: ${oneLine(nameOf(path))}`);
  if (uncertain.length > 0) {
    const command = ['deckhand undo --all', ...(id ? [id] : [])].join(' ');
    tell(`Uncertain changes may be your own work, or its only copy. To take them back too, run: ${command}`);
  }
  if (restored.length === 0) {
    const left = conflicts.length + uncertain.length + uncovered.length > 0;
    tell(left ? 'No file was changed.' : `There is nothing ${all ? 'more ' : ''}to ${direction}.`);
    if (!left && !id && chats.length > 1) tell('That is in the latest chat. "deckhand chats" gives the ids of others.');
  }
  return fellShort(result) ? EXIT.failed : EXIT.done;
}

/** A script should notice a loss. A commit, a build or an uncertain path beside undone work is none. */
function fellShort({ restored, conflicts, uncertain, uncovered }: UndoResult): boolean {
  const didNothing = restored.length + uncertain.length === 0;
  const harmless = [UNCOVERED.generated, UNCOVERED.repository];
  return conflicts.length > 0 || uncovered.some(({ reason }) => didNothing || !harmless.includes(reason));
}
