import { expect, test } from 'vitest';
import { assistant, delta, end, user } from '../webview/support/events.js';
import { usePanel } from '../webview/support/page.js';
import { SCENES } from '../webview/support/scenes.js';

const panel = usePanel();

test('paths in a reply open their files', async () => {
  await panel.open(SCENES.answer);
  for (const link of await panel.page.getByRole('link').all()) await link.click();
  expect(await panel.posted()).toEqual([
    { type: 'openFile', path: 'src/sum.js', line: 2 },
    { type: 'openFile', path: 'docs/guide.md' },
    { type: 'openLink', url: 'https://example.com' },
  ]);
});

test('a summary and a subagent’s steps can be opened', async () => {
  await panel.open(SCENES.answer);
  await panel.button('Conversation summarised').click();
  expect(await panel.text('.compaction')).toContain('We looked at sum.');
  await panel.show(SCENES.subagents);
  await panel.page.getByRole('button', { name: 'Agent Find the callers' }).click();
  await panel.button('Task').click();
  expect(await panel.text('[data-call-id=a]')).toMatch(/Find them\..*Search/s);
});

test('each turn ends with its receipt, which does not count again the files listed above it', async () => {
  await panel.open(SCENES.receipts);
  const receipts = panel.page.getByRole('group', { name: 'Receipt' });
  expect(await receipts.first().innerText()).toBe('No file changed, nothing was run');
  expect(await receipts.last().innerText()).toMatch(/^npx tsc.*exit 0, stale.*exit 1.*run 2 times.*denied$/s);
});

test('a failed turn offers Retry only if it left work to take up', async () => {
  const failure = { kind: 'other', message: 'In use.' };
  await panel.open({ events: [user(), end('failed', { failure })] });
  await panel.button('Retry').click();
  expect(await panel.posted()).toEqual([{ type: 'retry' }]);
  await panel.status({ canRetry: false });
  expect(await panel.text('[data-kind=failed]')).toBe('In use.');
});

test('in 2,000 messages the view follows a stream, but stays where the user scrolled to', async () => {
  const turns = Array.from({ length: 1000 }, (_, turn) => [
    user(`Question ${turn}`, turn),
    assistant(`Answer ${turn}`),
    end(),
  ]);
  await panel.open({ events: [...turns.flat(), user('Go.', 1000)], running: true });
  await expect.poll(() => panel.page.locator('article').count()).toBe(2001);
  const stream = () => panel.emit(...Array(30).fill(delta('More words.\n\n')));
  const distanceToEnd = () =>
    panel.page.getByRole('log').evaluate((log) => log.scrollHeight - log.clientHeight - log.scrollTop);
  const place = async () => (await panel.page.locator('.prompt').last().boundingBox()).y;

  await stream();
  await expect.poll(distanceToEnd).toBeLessThan(2);
  await panel.page.getByRole('log').evaluate((log) => log.scrollBy(0, -600));
  await panel.button('Scroll to End').waitFor();
  const before = await place();
  await stream();
  await panel.status({ queued: [{ id: 'q', text: 'Later' }] });
  expect(await place()).toBe(before);
  await panel.button('Scroll to End').click();
  await stream();
  await expect.poll(distanceToEnd).toBeLessThan(2);
});
