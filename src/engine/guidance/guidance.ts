import { skillTool } from '../../tools/skill.js';
import type { Tool } from '../../tools/tool.js';
import { type InstructionFile, readInstructions } from './instructions.js';
import type { GuidanceSource } from './read-guidance.js';
import { offeredSkills } from './skills.js';
import { SubfolderInstructions } from './subfolders.js';

/** What the user and the project tell the model. It is read once for a session, so that the prompt stays the same. */
export interface Guidance {
  instructions: InstructionFile[];
  tools: Tool[];
  subfolders: SubfolderInstructions;
}

export async function loadGuidance(source: GuidanceSource): Promise<Guidance> {
  const [instructions, skills] = await Promise.all([readInstructions(source), offeredSkills(source)]);
  return {
    instructions,
    tools: skills.length > 0 ? [skillTool(skills)] : [],
    subfolders: new SubfolderInstructions(source),
  };
}
