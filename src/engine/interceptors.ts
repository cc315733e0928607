import type { NoteEntry, Origin, UserEntry } from '../protocol/entries.js';
import type { ToolOutput, ToolRun } from '../tools/tool.js';

/** `signal` fires when the turn halts. */
export type Moment = Origin & { signal: AbortSignal };

/** What joins the conversation: a message that the user queued, or news such as errors after an edit. */
export type Additions = (UserEntry | NoteEntry)[];

/**
 * The one way into a turn from outside the engine. A session has a list of these, and at each point calls them in
 * order. Subagents and every tool pass through the same list.
 */
export interface Interceptor {
  /** What it throws is the call's result. The files are looked at again afterwards, so it may wait for the user. */
  beforeTool?(run: Omit<ToolRun, 'writes' | 'written'>): Promise<void>;
  /** The first of the list is the outermost. */
  aroundTool?(run: ToolRun, next: () => Promise<ToolOutput>): Promise<ToolOutput>;
  /** It may change the output, which is masked afterwards. */
  afterTool?(run: ToolRun, output: ToolOutput): Promise<ToolOutput>;
  beforeRequest?(moment: Moment): Promise<Additions>;
  /** The model has given its answer. Any addition earns it another round. */
  beforeStop?(moment: Moment): Promise<Additions>;
}

export async function runIntercepted(
  interceptors: readonly Interceptor[],
  run: ToolRun,
  runTool: () => Promise<ToolOutput>,
): Promise<ToolOutput> {
  const outermost = interceptors.reduceRight(
    (next, interceptor) => () => interceptor.aroundTool?.(run, next) ?? next(),
    runTool,
  );
  let output = await outermost();
  for (const interceptor of interceptors) output = (await interceptor.afterTool?.(run, output)) ?? output;
  return output;
}
