import { oneLine } from '../protocol/visible-text.js';
import { query } from '../sdk/query.js';
import { displayPath } from '../workspace/paths.js';
import { EXIT } from './exit-codes.js';
import { projectChats, projectRoot } from './project.js';
import { print, tell } from './stdio.js';

/** Takes back a chat's last changes, or that undo. A conflict is a failure, so that a script notices it. */
export async function reverse(direction: 'undo' | 'redo', args: string[]): Promise<number> {
  const [id, ...more] = args;
  if (more.length > 0 || (id !== undefined && !/^[\da-f-]{36}$/i.test(id))) {
    throw new Error(`"deckhand ${direction}" takes a chat's id or nothing. If this is a task, put it in quotes.`);
  }
  const chat = (await projectChats()).find((chat) => id === undefined || chat.id === id.toLowerCase());
  if (!chat) throw new Error(`This folder has no chat ${id ?? `to ${direction}`}.`);
  const session = query({ prompt: '', options: { resume: chat.id, checkpoints: true } });
  const { restored, conflicts } = await session[direction]().finally(() => session.close());
  const nameOf = (path: string): string => displayPath([projectRoot()], path);
  for (const path of restored) print(nameOf(path));
  for (const path of conflicts) tell(`Left alone, as it has changed since: ${oneLine(nameOf(path))}`);
  if (restored.length + conflicts.length === 0) tell(`There is nothing to ${direction}.`);
  return conflicts.length > 0 ? EXIT.failed : EXIT.done;
}
