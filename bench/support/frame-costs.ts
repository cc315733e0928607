import type { Page } from 'playwright-core';

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  /** Processor time, in microseconds. */
  tdur?: number;
}

/**
 * For each frame that the page draws during `work`, the processor time of its main thread since the frame before, in
 * milliseconds. That is all of script, style, layout, paint and garbage collection, from Chromium's own trace.
 */
export async function frameCosts(page: Page, work: () => Promise<void>): Promise<number[]> {
  const browser = page.context().browser();
  if (!browser) throw new Error('The page has no browser.');
  await browser.startTracing(page, { categories: ['devtools.timeline', 'disabled-by-default-devtools.timeline'] });
  await work();
  const { traceEvents }: { traceEvents: TraceEvent[] } = JSON.parse(String(await browser.stopTracing()));

  const main = traceEvents.find(({ name }) => name === 'Paint');
  if (!main) throw new Error('Nothing was painted.');
  const events = traceEvents.filter(({ pid, tid }) => pid === main.pid && tid === main.tid).sort((a, b) => a.ts - b.ts);
  const costs: number[] = [];
  let cost = 0;
  let painted = false;
  for (const { name, tdur = 0 } of events) {
    if (name === 'Paint') painted = true;
    if (name !== 'RunTask') continue;
    if (painted) {
      costs.push(cost);
      cost = 0;
      painted = false;
    }
    cost += tdur / 1000;
  }
  // The first frame also bears the start of the trace.
  return costs.slice(1);
}
