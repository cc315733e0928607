import type { Decision } from '../../permissions/decide.js';
import type { Allowed } from '../../protocol/approval.js';
import { type Effect, writesOf } from '../../protocol/effects.js';
import type { ToolCall } from '../../protocol/entries.js';
import type { PreparedCall, Tool } from '../../tools/tool.js';
import { absolutePath } from '../../workspace/paths.js';
import { type CallContext, CallEnded } from './context.js';
import { inputFor } from './input.js';
import { refuseMasks, refuseMaskToMatch } from './masks.js';
import { readArguments } from './parse.js';

type Input = Record<string, unknown>;
type Permitted = Exclude<Decision, { action: 'deny' }>;

export interface ReadyCall extends PreparedCall {
  call: ToolCall;
  tool: Tool;
  input: Input;
  decision: Permitted;
  approval?: Allowed;
  /** The arguments that the approver changed. */
  changed?: string[];
}

/** The text that the edits prepared so far would leave, by path. */
export type Drafts = Map<string, string>;

/** Parse, prepare and decide. Throws if the call cannot or may not run. */
export async function prepareCall(call: ToolCall, drafts: Drafts, context: CallContext): Promise<ReadyCall> {
  const tool = context.toolbox.get(call.name);
  await permit(tool, {}, [], context);
  const input = inputFor(tool, readArguments(call.arguments));
  const prepared = await prepareQuietly(tool, input, drafts, context);
  const decision = await permit(tool, input, prepared.effects, context);
  await refuseMasks(prepared.effects, context);
  for (const { path, after } of writesOf(prepared.effects)) drafts.set(path, after);
  return { ...prepared, call, tool, input, decision };
}

/** Decides under the present policy, and throws a denial. */
export async function permit(
  tool: Tool,
  input: Input,
  effects: readonly Effect[],
  context: CallContext,
): Promise<Permitted> {
  const alias = namedPath(tool, input, context);
  const proposal = { tool, effects, alias };
  const decision = await context.permissions.judge(proposal, async (folder, path) =>
    (await import('../../checkpoints/uncovered.js')).findUncovered(folder, path),
  );
  const notice = context.permissions.takeNotice();
  if (notice) context.record({ type: 'notice', text: notice });
  if (decision.action === 'deny') throw new CallEnded('denied', decision.reason);
  return decision;
}

/** The path that a call names, before links are followed. */
function namedPath({ pathArgument }: Tool, input: Input, { workspace }: CallContext): string | undefined {
  const [root] = workspace.folders;
  const named = pathArgument === undefined ? undefined : input[pathArgument];
  return root !== undefined && typeof named === 'string' ? absolutePath(root, named) : undefined;
}

/** An edit's error quotes the file, which must not be a way to read a guarded one unasked. */
async function prepareQuietly(tool: Tool, input: Input, drafts: Drafts, context: CallContext): Promise<PreparedCall> {
  const { workspace, seen, permissions, secrets } = context;
  const reads: Effect[] = [];
  const draftOf = async (path: string): Promise<string | null> => {
    reads.push({ kind: 'read', path });
    return drafts.get(path) ?? workspace.files.read(path);
  };
  try {
    const isHidden = permissions.hiddenFrom(tool, namedPath(tool, input, context));
    return await tool.prepare(input, { workspace, seen, draftOf, isHidden, sandbox: permissions.sandbox });
  } catch (error) {
    await secrets.refresh(workspace, reads);
    if (tool.matchArgument) refuseMaskToMatch(input[tool.matchArgument], context);
    if ((await permit(tool, input, reads, context)).action === 'allow') throw error;
    throw new Error('This change does not fit the file as it is. Read the file, then try again.');
  }
}
