// The path of every tool call: parse, prepare, decide, approve, recheck, run.
import { untilAborted } from '../../protocol/abort.js';
import type { Verdict } from '../../protocol/approval.js';
import { writesOf } from '../../protocol/effects.js';
import type { ToolCall, ToolResultEntry } from '../../protocol/entries.js';
import { messageOf } from '../../protocol/failure.js';
import { SandboxFailure } from '../../workspace/sandbox/confinement.js';
import { runIntercepted } from '../interceptors.js';
import { applyVerdict, askAbout } from './approve.js';
import { type CallContext, CallEnded, throwIfHalted } from './context.js';
import { maskOutput } from './masks.js';
import { type Drafts, permit, prepareCall, type ReadyCall } from './prepare.js';
import { outlastingSaves, recheck } from './recheck.js';

type Step = ReadyCall | ToolResultEntry;
type Verdicts = Map<ReadyCall, Promise<Verdict>>;

const MAX_CALLS = 500;
/** A search holds a process and its pipes, each subagent has as many again, and macOS allows 256 open files. */
const READS_AT_ONCE = 6;

/** Records exactly one result for each call of a round. */
export async function runCalls(calls: ToolCall[], context: CallContext): Promise<void> {
  for (const { edits, group } of groupCalls(calls.slice(0, MAX_CALLS), context)) {
    const steps = await prepareGroup(group, context);
    const verdicts = askAbout(steps.filter(isReady), context);
    await (edits ? runEdits : runSideBySide)(steps, verdicts, context);
  }
  const tooMany = `Not run: a reply may make at most ${MAX_CALLS} calls.`;
  for (const call of calls.slice(MAX_CALLS)) context.record(failed(call, tooMany, context));
}

function groupCalls(calls: ToolCall[], { toolbox }: CallContext): { edits: boolean; group: ToolCall[] }[] {
  const groups: { edits: boolean; group: ToolCall[] }[] = [];
  let lastKind = 'act';
  for (const call of calls) {
    const kind = toolbox.kindOf(call);
    if (kind === 'act' || kind !== lastKind) groups.push({ edits: kind === 'edit', group: [] });
    groups.at(-1)?.group.push(call);
    lastKind = kind;
  }
  return groups;
}

async function prepareGroup(group: ToolCall[], context: CallContext): Promise<Step[]> {
  const drafts: Drafts = new Map();
  const steps: Step[] = [];
  for (const call of group) {
    try {
      throwIfHalted(context);
      // Preparing has no side effect, so a slow one, such as a rename's, can simply be left behind.
      const preparing = untilAborted(prepareCall(call, drafts, context), context.halt.interrupted);
      steps.push(await preparing.finally(() => throwIfHalted(context)));
    } catch (error) {
      steps.push(failed(call, error, context));
    }
  }
  return steps;
}

/** A call takes its place in the queue once it is answered, so one that waits for the user holds up no other. */
async function runSideBySide(steps: Step[], verdicts: Verdicts, context: CallContext): Promise<void> {
  const waiting: (() => void)[] = [];
  let free = READS_AT_ONCE;
  const results = steps.map(async (step) => {
    await (isReady(step) && verdicts.get(step));
    if (free-- <= 0) await new Promise<void>((start) => waiting.push(start));
    const result = await finish(step, verdicts, context);
    free++;
    waiting.shift()?.();
    return result;
  });
  for (const result of results) context.record(await result);
}

/** Edits land one at a time, each as soon as it and the earlier edits of its files are answered. */
async function runEdits(steps: Step[], verdicts: Verdicts, context: CallContext): Promise<void> {
  const lastEditOf = new Map<string, Promise<void>>();
  let writing = Promise.resolve();
  const edits = steps.map((step) => {
    const paths = isReady(step) ? writesOf(step.effects).map(({ path }) => path) : [];
    const waits = [isReady(step) && verdicts.get(step), ...paths.map((path) => lastEditOf.get(path))];
    const edit = Promise.all(waits).then(() => {
      writing = writing.then(async () => context.record(await finish(step, verdicts, context)));
      return writing;
    });
    for (const path of paths) lastEditOf.set(path, edit);
    return edit;
  });
  await Promise.all(edits);
}

async function finish(step: Step, verdicts: Verdicts, context: CallContext): Promise<ToolResultEntry> {
  if (!isReady(step)) return step;
  try {
    const verdict = await verdicts.get(step);
    return await run(verdict ? await applyVerdict(step, verdict, context) : step, context);
  } catch (error) {
    if (error instanceof SandboxFailure) {
      context.permissions.noteSandboxFailure(step.effects, error.message);
      return finish(step, new Map(), context);
    }
    return { ...failed(step.call, error, context), subject: context.secrets.mask(step.subject) };
  }
}

async function run(ready: ReadyCall, context: CallContext): Promise<ToolResultEntry> {
  const { call, tool, input, effects, approval } = ready;
  const { secrets, workspace, permissions, interceptors, emit } = context;
  const toolRun = { tool, callId: call.id, input, effects, signal: context.halt.stopped };
  for (const interceptor of interceptors) await interceptor.beforeTool?.(toolRun);
  // The mode may have changed while the call waited.
  const decision = await permit(tool, input, effects, context);
  if (decision.action === 'ask' && !approval) {
    // It was allowed on the strength of a sandbox or a mode that is no longer there.
    throwIfHalted(context);
    const asking = { ...ready, decision };
    return finish(asking, askAbout([asking], context), context);
  }
  const confined = decision.action === 'allow' && decision.confined && !approval;
  const confinement = confined ? permissions.confinement() : undefined;
  await secrets.refresh(workspace, effects);
  for (const { text, path } of await permissions.pastSecrets(effects, !!confinement)) secrets.learnFrom(text, path);
  const subject = secrets.mask(ready.subject);
  const writes = await recheck(effects, workspace);
  throwIfHalted(context);
  emit({ type: 'tool_start', callId: call.id, subject });
  const showOutput = (output: string): void =>
    emit({ type: 'tool_output', callId: call.id, output: secrets.mask(output) });
  const notify = (text: string): void => context.record({ type: 'notice', text });
  const written = new Map<string, string>();
  const onWritten = (path: string, text: string): void => void written.set(path, text);
  const masking = secrets.masking(ready.decision.showsSecrets ? 'keys' : 'all');
  const { status = 'ok', ...output } = await outlastingSaves(writes, workspace, (writes) =>
    runIntercepted(interceptors, { ...toolRun, writes, written }, () =>
      ready.run({ ...toolRun, writes, approval, confinement, masking, showOutput, notify, onWritten }),
    ),
  )
    // It may have made a secrets file, and printed it.
    .finally(() => (tool.kind === 'act' ? secrets.refresh(workspace, effects) : undefined));
  // Only the names: a host may have put in a value that is not for the model.
  if (ready.changed?.length) output.text += `\n[The user changed ${ready.changed.join(', ')} before this ran.]`;
  const shown = await maskOutput(output, ready.decision.showsSecrets, secrets);
  return { type: 'tool_result', callId: call.id, tool: call.name, status, subject, ...shown };
}

function failed(call: ToolCall, error: unknown, { secrets, halt }: CallContext): ToolResultEntry {
  const fault = halt.stopped.aborted ? 'cancelled' : 'error';
  const status = error instanceof CallEnded ? error.status : fault;
  return { type: 'tool_result', callId: call.id, tool: call.name, status, text: secrets.mask(messageOf(error)) };
}

function isReady(step: Step): step is ReadyCall {
  return 'run' in step;
}
