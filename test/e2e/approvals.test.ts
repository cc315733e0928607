import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from 'vitest';
import { call, say } from '../support/model-server.js';
import { openByPath } from './support/open-by-path.js';
import { useWorkbench } from './support/workbench.js';

const bench = useWorkbench({ settings: { 'files.autoSave': 'off', 'terminal.integrated.gpuAcceleration': 'off' } });
const shell = (command) => call('run_shell_command', { command });
const status = () => bench.page.locator('.part.statusbar');
const prompt = () => bench.panel.locator('.panel-prompt');

afterEach(async ({ task }) => {
  if (task.result?.state !== 'fail') return;
  await bench.page.keyboard.press('Escape');
  await bench.editor.runCommand('Deckhand: Stop');
});

test('a modal shows all of a request and why, and Always Allow saves a rule that can be removed', async () => {
  const long = Array.from({ length: 200 }, (_, index) => `  echo line-${index + 1} >> long`).join('\n');
  bench.server.script(
    shell('touch a\u202Eb'),
    call('read_file', { file_path: '.env' }),
    call('web_fetch', { url: `${bench.server.url}/page?q=1`, prompt: 'Read it.' }),
    shell(long),
    shell('mkdir -p made'),
    shell('mkdir -p made'),
    say('Done.'),
  );
  await bench.openChat({ '.env': 'A=1\n' });
  await bench.ask('Go.');
  await bench.sees(bench.modal).toContain('touch a\\u{202E}b');
  await bench.sees(status()).toContain('Deckhand: approval needed');
  await bench.answerModal('Deny');
  await bench.sees(bench.modal).toContain('may hold secrets');
  await bench.answerModal('Deny');
  await bench.sees(bench.modal).toContain('/page?q=1');
  await bench.answerModal('Deny');
  await bench.sees(prompt()).toMatch(/of 200 lines.*\n {2}echo line-1 .*line-200/s);
  expect(await bench.modal.count()).toBe(0);
  await bench.editor.screenshot('prompt-long-in-chat');
  await bench.button('Deny').click();
  await bench.sees(bench.modal).toMatch(/Always Allow saves for this project: .*mkdir/);
  await bench.editor.screenshot('prompt-always');
  await bench.answerModal('Always Allow');
  await bench.answered('Done.');
  expect([bench.exists('made'), bench.exists('long')]).toEqual([true, false]);
  await bench.sees(status()).not.toContain('Deckhand:');

  await bench.editor.runCommand('Deckhand: Saved Permissions');
  await bench.pick('mkdir');
  await bench.quickInput.getByRole('button', { name: 'OK' }).click();
  await bench.sees(bench.toasts).toContain('Removed 1 saved permission');
  bench.server.script(shell('mkdir -p made'), say('Denied.'));
  await bench.ask('Again.');
  await bench.answerModal('Deny');
  await bench.answered('Denied.');
});

test('Save and run saves the buffer that holds an edit beside typing', async () => {
  bench.server.script(
    call('edit', { file_path: 'a.txt', old_string: 'two', new_string: 'TWO' }),
    shell('cp a.txt copy'),
    say('Done.'),
  );
  await bench.openChat({ 'a.txt': 'one\ntwo\n' });
  await openByPath(bench, 'a.txt');
  await bench.page.keyboard.type('3');
  await bench.ask('Go.');
  await bench.titleButton('Accept Edit').click();
  await bench.sees(bench.modal).toContain('unsaved changes in a.txt');
  await bench.editor.screenshot('prompt-save');
  expect(bench.read('a.txt')).toBe('one\ntwo\n');
  await bench.answerModal('Save and run');
  await bench.answered('Done.');
  expect(bench.read('copy')).toBe('one\nTWO\n3');
});

test('questions and a plan are answered in the panel, which a notification offers to show', async () => {
  const questions = [{ question: 'Which one?', options: [{ label: 'Red' }, { label: 'Blue' }] }];
  bench.server.script(
    call('ask_user_question', { questions }),
    call('exit_plan_mode', { plan: 'Paint it.' }),
    call('write_file', { file_path: 'painted', content: 'blue' }),
    say('Done.'),
  );
  await bench.openChat({});
  await bench.editor.runCommand('Deckhand: Run Task');
  await bench.type('Run Task', 'Paint.');
  await bench.sees(status()).toContain('answer a question');
  await bench.toasts.getByRole('button', { name: 'Show', exact: true }).click();
  await bench.sees(bench.log).toContain('Which one?');
  await bench.panel.getByLabel('Permission mode').selectOption('plan');
  await bench.panel.getByText('Blue', { exact: true }).click();
  await bench.button('Submit').click();
  await bench.button('Approve with Auto-edit').click();
  await bench.answered('Done.');
  expect(bench.server.toolResults()[0]).toContain('Answer: Blue');
  expect(bench.read('painted')).toBe('blue');
});

test('a stray key moves a prompt to the chat, where prompts go at once while the user is in a terminal', async () => {
  bench.server.script(shell('touch first'), shell('touch second'), say('Done.'));
  await bench.openChat({});
  await bench.ask('Go.');
  await bench.modal.waitFor();
  // Past the time in which any answer is asked for again.
  await sleep(600);
  await bench.page.keyboard.press('Space');
  await bench.sees(prompt()).toContain('touch first');
  expect(bench.exists('first')).toBe(false);

  await bench.editor.runCommand('Terminal: Create New Terminal');
  const terminal = bench.page.locator('.xterm.focus .xterm-rows');
  await bench.sees(terminal).toMatch(/\S/);
  await bench.page.keyboard.type('typing');
  await bench.sees(terminal).toContain('typing');
  await bench.button('Allow').click();
  await bench.sees(prompt()).toContain('touch second');
  await bench.button('Deny').click();
  await bench.answered('Done.');
  expect([bench.exists('first'), bench.exists('second')]).toEqual([true, false]);
});
