import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { startModelServer } from '../../support/model-server.js';
import { writeFiles } from '../../support/scratch.js';
import { startEditor } from './editor.js';
import { clickRow, quickInputOf } from './quick-input.js';

// Longer than the time in which Deckhand takes an answer for a stray key.
const READING_MS = 700;

/** One editor and one scripted model for a test file, with the things that a user does in them. */
export function useWorkbench({ env = (server) => server.env, ...options } = {}) {
  const projects = realpathSync(mkdtempSync(join(tmpdir(), 'deckhand-test-')));
  // A failed test may leave a modal or a turn behind, which must not fail the next one too.
  let isWindowFit = false;
  const bench = {
    async open(files = {}) {
      bench.folder = mkdtempSync(join(projects, 'project-'));
      writeFiles(bench.folder, files);
      await bench.editor.open(bench.folder);
      isWindowFit = true;
    },
    /** With `files`, in a window on them: a fresh one the first time, and the same one afterwards. */
    async openChat(files) {
      if (files && isWindowFit) return bench.restart(files);
      if (files) await bench.open(files);
      await bench.editor.runCommand('Deckhand: Open Chat');
      await bench.chatFocused();
    },
    /** Much quicker than a fresh window: new files in the open folder, no tabs, and a new chat. */
    async restart(files = {}) {
      writeFiles(bench.folder, files);
      await bench.editor.runCommand('View: Close All Editors');
      await bench.editor.runCommand('Deckhand: New Chat');
      await expect.poll(() => bench.panel.getByRole('article').count()).toBe(0);
      await bench.chatFocused();
    },
    /** A command that shows the chat ends by taking the focus, which would undo a step taken before that. */
    chatFocused: () => bench.input.and(bench.panel.locator(':focus')).waitFor(),
    async openFile(name) {
      await bench.page.getByRole('treeitem', { name, exact: true }).dblclick();
      await bench.page.locator(`.monaco-editor[data-uri$="${name}"] .view-lines`).click();
    },
    async ask(text) {
      await bench.input.fill(text);
      await bench.input.press('Enter');
    },
    async answerModal(name) {
      const answered = await bench.modal.elementHandle();
      await sleep(READING_MS);
      await bench.modal.getByRole('button', { name, exact: true }).click();
      await answered.waitForElementState('hidden');
    },
    pick: (label) => clickRow(bench.quickInput.locator('.monaco-list-row', { hasText: label }).locator('.label-name')),
    async type(expectedPrompt, text) {
      const field = bench.quickInput.locator('input[type=text], input[type=password]');
      await bench.quickInput.getByText(expectedPrompt).first().waitFor();
      await field.fill(text);
      await field.press('Enter');
    },
    /** Waits until the transcript shows `text` and the turn has ended. */
    async answered(text) {
      await bench.log.getByText(text).last().waitFor();
      await bench.panel.locator('main[data-phase=idle]').waitFor();
    },
    sees: (locator) => expect.poll(async () => (await locator.allInnerTexts()).join('\n').replaceAll('\u00a0', ' ')),
    button: (name) => bench.panel.getByRole('button', { name, exact: true }),
    titleButton: (name) => bench.page.locator('.editor-actions').getByRole('button', { name }),
    card: (tool) => bench.panel.locator(`.call[data-tool=${tool}]`),
    read: (name) => readFileSync(join(bench.folder, name), 'utf8'),
    exists: (name) => existsSync(join(bench.folder, name)),
    get page() {
      return bench.editor.page;
    },
    get panel() {
      return bench.editor.panel;
    },
    get input() {
      return bench.panel.getByLabel('Message', { exact: true });
    },
    get log() {
      return bench.panel.getByRole('log');
    },
    get modal() {
      return bench.page.locator('.monaco-dialog-box');
    },
    get diff() {
      return bench.page.locator('.monaco-diff-editor');
    },
    get quickInput() {
      return quickInputOf(bench.page);
    },
    get toasts() {
      return bench.page.locator('.notifications-toasts');
    },
  };

  beforeAll(async () => {
    bench.server = await startModelServer();
    bench.editor = await startEditor({ ...options, env: env(bench.server) });
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail') {
      isWindowFit = false;
      await bench.editor.screenshot(`failed-${task.name.replace(/\W+/g, '-').slice(0, 60)}`).catch(console.warn);
    }
    bench.server.reset();
  });
  afterAll(async () => {
    await bench.editor?.close();
    bench.server.close();
    rmSync(projects, { recursive: true, force: true });
  });
  return bench;
}
