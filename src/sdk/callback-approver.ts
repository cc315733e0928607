import { oneAtATime } from '../app/approvers.js';
import type { ApprovalRequest, Approver } from '../protocol/approval.js';
import { messageOf } from '../protocol/failure.js';
import { withDeadline } from './deadline.js';
import type { PermissionResult, PermissionSuggestion, ToolInput } from './options.js';

/** `canUseTool`, with the call's id for a host that passes the question on. */
export type Ask = (
  toolName: string,
  input: ToolInput,
  options: { signal: AbortSignal; suggestions: PermissionSuggestion[] | null; toolUseId: string },
) => Promise<PermissionResult>;

export function callbackApprover(ask: Ask, timeoutMs: number): Approver {
  return oneAtATime(async (request, halted) => {
    const { tool, input, callId } = request;
    const suggestions = suggestionsFor(request);
    const result = await answerInTime(
      (signal) => ask(tool, input, { signal, suggestions, toolUseId: callId }),
      timeoutMs,
      halted,
    );
    if (result.behavior === 'deny') return { allow: false, reason: result.message, interrupt: result.interrupt };
    const { updatedInput = {} } = result;
    const asked = request.effects.find((effect) => effect.kind === 'questions');
    if (asked) return { allow: true, answers: asked.questions.map((_, index) => answerAt(updatedInput, index)) };
    return { allow: true, input: Object.keys(updatedInput).length > 0 ? updatedInput : undefined };
  });
}

/** Whatever is not a clear and timely "allow" is a denial. */
export async function answerInTime(
  ask: (signal: AbortSignal) => Promise<PermissionResult>,
  timeoutMs: number,
  halted: AbortSignal,
): Promise<PermissionResult> {
  try {
    const result = await withDeadline(ask, timeoutMs, 'canUseTool', halted);
    if (result?.behavior === 'allow') return { behavior: 'allow', updatedInput: result.updatedInput ?? undefined };
    if (result?.behavior === 'deny') return result;
    throw new Error("canUseTool must resolve to an object whose behavior is 'allow' or 'deny'.");
  } catch (error) {
    return { behavior: 'deny', message: `The permission check failed: ${messageOf(error)}` };
  }
}

function answerAt({ answers }: ToolInput, index: number): string {
  return String((answers as Record<number, unknown> | undefined)?.[index] ?? '');
}

function suggestionsFor({ effects, reason }: ApprovalRequest): PermissionSuggestion[] {
  return [
    { type: 'allow', label: 'Allow', description: reason },
    { type: 'deny', label: 'Deny' },
    ...(effects.some(({ kind }) => kind === 'write') ? [{ type: 'modify', label: 'Change the edit' } as const] : []),
  ];
}
