import { join } from 'node:path';
import { messageOf } from '../../protocol/failure.js';
import { splitFrontMatter } from './front-matter.js';
import { type GuidanceSource, namesIn, readGuidance } from './read-guidance.js';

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

/** `/init`, and one command for each Markdown file in the project's and the user's `commands` folder. The user's own wins. */
export async function findPromptCommands(source: GuidanceSource): Promise<PromptCommand[]> {
  const projects = source.trusted ? source.workspace.folders : [];
  const places = [
    ...projects.map((project) => ({ place: join(project, '.deckhand', 'commands'), project })),
    { place: join(source.home, 'commands'), project: undefined },
  ];
  const commands = new Map<string, PromptCommand>();
  for (const { place, project } of places) {
    for (const fileName of namesIn(place).filter((name) => /^[^.].*\.md$/i.test(name))) {
      const name = fileName.slice(0, -3).toLowerCase().replace(/\s+/g, '-');
      try {
        const { description, body } = await splitFrontMatter(
          await readGuidance(join(place, fileName), project, source),
        );
        if (body === '') throw new Error('it holds no prompt.');
        commands.set(name, { name, description: description ?? body.split('\n', 1).join(''), body });
      } catch (error) {
        source.warn(`${join(place, fileName)} was left out: ${messageOf(error)}`);
      }
    }
  }
  if (!commands.has(INIT.name)) commands.set(INIT.name, INIT);
  return [...commands.values()];
}

/** What follows the command's name takes the place of $ARGUMENTS, or else goes last. */
export function expandCommand({ body }: PromptCommand, args: string): string {
  return body.includes(ARGUMENTS) ? body.replaceAll(ARGUMENTS, () => args) : `${body}\n\n${args}`.trim();
}
