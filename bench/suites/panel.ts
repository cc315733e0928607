import type { Page } from 'playwright-core';
import type { SessionEvent } from '../../src/protocol/events.js';
import { EMPTY_INPUT } from '../../src/protocol/input.js';
import type { HostMessage } from '../../src/protocol/panel.js';
import { labelsOf } from '../../src/protocol/tools.js';
import { builtinDeclarations } from '../../src/tools/builtin.js';
import type { Suite } from '../support/figure.js';
import { frameCosts } from '../support/frame-costs.js';
import { chatOf, replyDeltas } from '../support/panel-chat.js';
import { launchBrowser, servePanel, showPanel } from '../support/test-rigs.js';
import { median } from '../support/timing.js';

// The panel draws in pages. The 30 beyond 2,000 nearly fill the last, which is the worst case.
const MESSAGES = 2030;
const DELTAS_PER_SECOND = 500;
const SECONDS = 4;
const ROUNDS = 3;

interface Run {
  openMs: number;
  meanMs: number;
  slowMs: number;
}

/** The built panel in Chromium, while one reply streams into a long chat and into an empty one. */
export const run: Suite = async () => {
  const browser = await launchBrowser();
  const empty: Run[] = [];
  const long: Run[] = [];
  try {
    const page = await browser.newPage();
    await servePanel(page);
    await showPanel(page);
    // Or the empty chat would run on colder code than the long one.
    await measure(page, MESSAGES);
    for (let round = 0; round < ROUNDS; round++) {
      empty.push(await measure(page, 0));
      long.push(await measure(page, MESSAGES));
    }
  } finally {
    await browser.close();
  }
  const of = (runs: Run[], figure: keyof Run): number => median(runs.map((run) => run[figure]));
  return [
    { name: 'until the end of 2,000 messages shows, ms', value: of(long, 'openMs') },
    { name: 'mean frame of an empty chat, ms', value: of(empty, 'meanMs') },
    { name: 'mean frame with 2,000 messages, ms', value: of(long, 'meanMs') },
    { name: 'mean frame, long ÷ empty', value: of(long, 'meanMs') / of(empty, 'meanMs'), atMost: 2 },
    { name: '95th percentile of an empty chat, ms', value: of(empty, 'slowMs') },
    { name: '95th percentile with 2,000 messages, ms', value: of(long, 'slowMs') },
    { name: '95th percentile, long ÷ empty', value: of(long, 'slowMs') / of(empty, 'slowMs'), atMost: 2 },
  ];
};

async function measure(page: Page, messages: number): Promise<Run> {
  const events: SessionEvent[] = [...chatOf(messages), { type: 'user', text: 'Explain it all.' }];
  const openMs = await load(page, {
    type: 'transcript',
    chatId: 'chat',
    events,
    running: true,
    input: EMPTY_INPUT,
    boxes: [],
    labels: labelsOf(builtinDeclarations()),
  });
  await page.locator('article').nth(messages).waitFor({ state: 'attached' });

  const deltas = replyDeltas(DELTAS_PER_SECOND * SECONDS, 'The end.');
  await page.requestGC();
  const costs = await frameCosts(page, () => stream(page, deltas));
  const inSight = await page.evaluate(`(() => {
    const last = [...document.querySelectorAll('.reply p')].at(-1);
    return last.textContent === 'The end.' && last.getBoundingClientRect().bottom < innerHeight;
  })()`);
  if (!inSight) throw new Error('The panel did not follow the reply to its end.');
  return {
    openMs,
    meanMs: costs.reduce((sum, cost) => sum + cost) / costs.length,
    slowMs: costs.toSorted((a, b) => a - b)[Math.floor(costs.length * 0.95)] ?? Number.NaN,
  };
}

/** Resolves to the time until the frame that shows it has been drawn. */
function load(page: Page, transcript: HostMessage): Promise<number> {
  return page.evaluate(`(async () => {
    const json = ${JSON.stringify(JSON.stringify(transcript))};
    const start = performance.now();
    const earlier = document.querySelector('.conversation');
    postMessage(JSON.parse(json));
    while (document.querySelector('.conversation') === earlier) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  })()`);
}

/** As the host does, it sends the deltas of each 16 ms as one message. */
function stream(page: Page, deltas: SessionEvent[]): Promise<void> {
  return page.evaluate(`(async () => {
    const deltas = ${JSON.stringify(deltas)};
    const start = performance.now();
    for (let sent = 0; sent < deltas.length; ) {
      await new Promise((resolve) => setTimeout(resolve, 16));
      const due = Math.floor(((performance.now() - start) * ${DELTAS_PER_SECOND}) / 1000);
      postMessage({ type: 'events', events: deltas.slice(sent, due) });
      sent = due;
    }
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  })()`);
}
