import { join, relative, sep } from 'node:path';
import { messageOf } from '../../protocol/failure.js';
import { skillText } from '../../tools/skill.js';
import { splitFrontMatter } from './front-matter.js';
import { foldersFrom, type GuidanceSource, readGuidance } from './read-guidance.js';
import { findSkills } from './skills.js';

const ARGUMENTS = '$ARGUMENTS';

/** A slash command that stands for a prompt. */
export interface PromptCommand {
  name: string;
  description: string;
  body: string;
}

const INIT: PromptCommand = {
  name: 'init',
  description: 'Write an AGENTS.md for this project',
  body: `Look at this project and write a short AGENTS.md at its root for a coding agent that is new to it: \
the commands to build, test and lint, the layout, and the conventions that the code does not make obvious. \
State only what you have seen. If the file exists, improve it and keep what is still true.`,
};

/**
 * `/init`, each Markdown file in the user's and the project's `commands` folder, and each skill that only the user may
 * start. Of namesakes, the user's own wins. `builtIn` are the names that the host has taken.
 */
export async function findPromptCommands(source: GuidanceSource, builtIn: string[] = []): Promise<PromptCommand[]> {
  const projects = source.trusted ? source.workspace.folders : [];
  const places = [
    { place: join(source.home, 'commands'), project: undefined },
    ...projects.map((project) => ({ place: join(project, '.deckhand', 'commands'), project })),
  ];
  const commands = new Map<string, PromptCommand>();
  const add = async (path: string, title: string, read: () => Promise<Omit<PromptCommand, 'name'>>): Promise<void> => {
    const name = title.toLowerCase().replace(/\s+/g, '-');
    try {
      const { description, body } = await read();
      if (body === '') throw new Error('it holds no prompt.');
      if (builtIn.includes(name) || (commands.get(name)?.body ?? body) !== body) {
        throw new Error(`there is another /${name}.`);
      }
      commands.set(name, { name, description, body });
    } catch (error) {
      source.warn(`${path} was left out: ${messageOf(error)}`);
    }
  };
  for (const { place, project } of places) {
    for (const { folder, names } of foldersFrom(place, source)) {
      for (const path of names.filter((name) => /\.md$/i.test(name)).map((name) => join(folder, name))) {
        const title = relative(place, path).slice(0, -'.md'.length).replaceAll(sep, ':');
        if (/(^|:)\./.test(title)) continue;
        await add(path, title, async () => splitFrontMatter(await readGuidance(path, project, source)));
      }
    }
  }
  // The chat tells of broken skills.
  for (const skill of await findSkills({ ...source, warn: () => undefined })) {
    if (skill.userOnly) await add(skill.folder, skill.name, async () => ({ ...skill, body: skillText(skill) }));
  }
  if (!commands.has(INIT.name)) commands.set(INIT.name, INIT);
  return [...commands.values()];
}

/** What follows the command's name takes the place of $ARGUMENTS, or else goes last. */
export function expandCommand({ body }: PromptCommand, args: string): string {
  return body.includes(ARGUMENTS) ? body.replaceAll(ARGUMENTS, () => args) : `${body}\n\n${args}`.trim();
}
