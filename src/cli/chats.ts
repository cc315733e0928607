import { Project } from '../app/project.js';
import { EXIT } from './exit-codes.js';
import { print, tell } from './stdio.js';

export async function showChats(args: string[]): Promise<number> {
  if (args.length > 0) throw new Error('"deckhand chats" takes no arguments. If this is a task, put it in quotes.');
  const chats = await Project.at(process.cwd(), process.env).chats();
  if (chats.length === 0) tell('This folder has no chats.');
  for (const { id, updatedAt, title } of chats) {
    // Swedish writes local time as ISO 8601 does.
    const time = new Date(updatedAt).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });
    print(`${id}  ${time}  ${title}`);
  }
  return EXIT.done;
}
