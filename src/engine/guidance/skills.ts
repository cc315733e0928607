import { join } from 'node:path';
import { messageOf } from '../../protocol/failure.js';
import type { Skill } from '../../tools/skill.js';
import { splitFrontMatter } from './front-matter.js';
import { type GuidanceSource, namesIn, readGuidance } from './read-guidance.js';

const PROJECT_PLACES = ['.deckhand/skills', '.agents/skills', '.claude/skills'];
const MAX_SKILLS = 100;

/** Each folder with a SKILL.md, in the user's data folder and in the project. Of namesakes, the user's own wins. */
export async function findSkills(source: GuidanceSource): Promise<Skill[]> {
  const projects = source.trusted ? source.workspace.folders : [];
  const places = [
    { place: join(source.home, 'skills'), project: undefined },
    ...projects.flatMap((project) => PROJECT_PLACES.map((place) => ({ place: join(project, place), project }))),
  ];
  const skills = new Map<string, Skill>();
  for (const { place, project } of places) {
    for (const folderName of namesIn(place)) {
      const skill = await readSkill(join(place, folderName), folderName, project, source);
      if (skill && !skills.has(skill.name)) skills.set(skill.name, skill);
    }
  }
  if (skills.size > MAX_SKILLS) source.warn(`Only the first ${MAX_SKILLS} of ${skills.size} skills are offered.`);
  return [...skills.values()].slice(0, MAX_SKILLS);
}

async function readSkill(
  folder: string,
  folderName: string,
  project: string | undefined,
  source: GuidanceSource,
): Promise<Skill | undefined> {
  const fileName = namesIn(folder).find((name) => name.toLowerCase() === 'skill.md');
  if (fileName === undefined) return undefined;
  const path = join(folder, fileName);
  try {
    const text = await readGuidance(path, project, source);
    const { name = folderName, description, userOnly, body } = await splitFrontMatter(text);
    if (userOnly) return undefined;
    if (!description) throw new Error('its front matter has no description.');
    return { name, description, body, folder };
  } catch (error) {
    source.warn(`${path} was left out: ${messageOf(error)}`);
    return undefined;
  }
}
