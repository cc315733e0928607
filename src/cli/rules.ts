import { Project } from '../app/project.js';
import { EXIT } from './exit-codes.js';
import { print, tell } from './stdio.js';

/** Lists this folder's "always allow" rules, or removes one. */
export async function manageRules([action, rule, ...more]: string[]): Promise<number> {
  const store = Project.at(process.cwd(), process.env).rules;
  const saved = (await store?.read()) ?? [];
  if (action === undefined) {
    if (saved.length === 0) tell('This folder has no saved rules.');
    for (const text of saved) print(text);
  } else if (action !== 'remove' || rule === undefined || more.length > 0) {
    throw new Error(`Use "deckhand rules" or "deckhand rules remove '<rule>'". If this is a task, put it in quotes.`);
  } else if (saved.includes(rule)) {
    await store?.remove(rule);
  } else {
    throw new Error(`This folder has no saved rule ${rule}.`);
  }
  return EXIT.done;
}
