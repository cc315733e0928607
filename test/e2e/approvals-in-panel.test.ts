import { expect, test } from 'vitest';
import { call } from '../support/model-server.js';
import { useWorkbench } from './support/workbench.js';

const bench = useWorkbench({ settings: { 'deckhand.approvalPrompts': 'panel' } });
const shell = (command) => call('run_shell_command', { command });
const status = () => bench.page.locator('.part.statusbar');
const prompt = () => bench.panel.locator('.panel-prompt');

test('prompts can move into the panel, where a message is no answer and Stop withdraws them', async () => {
  bench.server.script(shell('touch first'), shell('touch second'));
  await bench.openChat({});
  await bench.ask('Go.');
  await bench.sees(prompt()).toContain('touch first');
  await bench.ask('yes');
  await bench.sees(bench.page.locator('.activitybar .badge-content')).toContain('1');
  await bench.editor.screenshot('prompt-panel');
  expect(bench.exists('first')).toBe(false);
  await bench.button('Allow').click();
  await bench.sees(prompt()).toContain('touch second');
  await bench.button('Stop').click();
  await prompt().waitFor({ state: 'detached' });
  await bench.sees(status()).not.toContain('Deckhand:');
  expect([bench.exists('first'), bench.exists('second'), await bench.modal.count()]).toEqual([true, false, 0]);
});
