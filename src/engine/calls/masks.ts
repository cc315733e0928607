import { MASK, type Secrets } from '../../permissions/secrets/secrets.js';
import { hasShapedSecret } from '../../permissions/secrets/shapes.js';
import type { Effect } from '../../protocol/effects.js';
import type { ToolOutput } from '../../tools/tool.js';
import type { CallContext } from './context.js';

type Output = Omit<ToolOutput, 'status'>;

/** A model's key is hidden even in a read that the user agreed to, as the journal would keep it. */
export async function maskOutput(
  { images, ...output }: Output,
  showsSecrets: boolean,
  secrets: Secrets,
): Promise<Output> {
  if (!showsSecrets) await secrets.learnFromOutput(output.text);
  return { ...secrets.maskAll(output, showsSecrets ? 'keys' : 'all'), ...(images && { images }) };
}

/** Throws if the model, which saw a mask, would put it where a real value is or belongs, as in a copy of a file. */
export async function refuseMasks(effects: readonly Effect[], { secrets, workspace }: CallContext): Promise<void> {
  for (const effect of effects) {
    const text = textOf(effect);
    if (!text.includes(MASK)) continue;
    await secrets.refresh(workspace, [effect]);
    const before = (effect.kind === 'write' && effect.before) || '';
    const mayBeReal = secrets.inUse || hasShapedSecret(before);
    if (!mayBeReal || text.split(MASK).length <= before.split(MASK).length) continue;
    throw new Error(
      `Not done: ${MASK} stands for a real value, which would be lost. Edit only the text around it, or use cp or mv.`,
    );
  }
}

/** For an edit that failed. The file's nearest text would be masked too, and look just like `oldText`. */
export function refuseMaskToMatch(oldText: unknown, { secrets }: CallContext): void {
  if (typeof oldText === 'string' && oldText.includes(MASK) && secrets.inUse) {
    throw new Error(`Nothing was changed: the file holds a real value in place of ${MASK}. Match only text beside it.`);
  }
}

function textOf(effect: Effect): string {
  if (effect.kind === 'write') return effect.after ?? '';
  if (effect.kind === 'command') return effect.command;
  return effect.kind === 'external' && !effect.readOnly ? JSON.stringify(effect.input ?? '') : '';
}
