import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Page } from 'playwright-core';
import { type CodeServer, provideCodeServer, startCodeServer } from '../../../scripts/provision/code-server.js';
import { extensionsFolder } from '../../../scripts/provision/profile.js';
import { launchBrowser } from './browser.js';
import { runCommand } from './quick-input.js';

const PROJECT = fileURLToPath(new URL('../../..', import.meta.url));
const ACTION_MS = 45_000;
const LOAD_MS = 120_000;

/** Built from nothing, so that no key, endpoint or home of the developer's reaches the extension. */
function isolatedEnvironment(folder) {
  return {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    HOME: join(folder, 'home'),
    TMPDIR: join(folder, 'tmp'),
    DECKHAND_HOME: join(folder, 'home', '.deckhand'),
    DECKHAND_LOCAL_SERVERS: '',
    EXTENSIONS_GALLERY: '{}',
  };
}

function addressOf(project, server) {
  if (!project) return new URL('/?ew=true', server.urlOf('')).href;
  return server.urlOf(project).replace('?folder', project.endsWith('.code-workspace') ? '?workspace' : '?folder');
}

async function workbenchReady(page) {
  const marks = ['code/didStartWorkbench', 'code/didLoadExtensions'];
  await page.waitForFunction((names) => names.every((name) => performance.getEntriesByName(name).length > 0), marks, {
    timeout: LOAD_MS,
    polling: 100,
  });
}

/**
 * A real VS Code with the packaged extension in an empty profile. `env` is added to the extension's environment.
 * `extensions` are the folders of other extensions to install.
 * Windows share the user settings and `home` (DECKHAND_HOME); layout, extension state and secrets are each window's own.
 */
export async function startEditor({
  env = {},
  settings = {},
  extensions = [],
  trusted = true,
  vsix = join(PROJECT, 'deckhand.vsix'),
} = {}) {
  if (!existsSync(vsix)) throw new Error(`${vsix} is missing. Run \`npm run package\` first.`);
  const program = await provideCodeServer(process.env);
  const browser = await launchBrowser();
  const folder = await mkdtemp(join(tmpdir(), 'deckhand-editor-'));
  const environment = { ...isolatedEnvironment(folder), ...env };
  let server: CodeServer | undefined;
  let page: Page | undefined;

  async function closeWindow() {
    // Leaving the page ends its extension host; one whose page just vanishes waits hours for it to return.
    await page?.goto('about:blank').catch(() => {});
    await page?.context().close();
    page = undefined;
  }

  async function close() {
    await closeWindow();
    await Promise.all([browser.close(), server?.stop()]);
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    await Promise.all([mkdir(join(folder, 'home')), mkdir(join(folder, 'tmp'))]);
    for (const extension of extensions) {
      await cp(extension, join(extensionsFolder(folder), basename(extension)), { recursive: true });
    }
    server = await startCodeServer(program, {
      folder,
      vsix,
      env: environment,
      settings: { 'workbench.reduceMotion': 'on', 'security.workspace.trust.startupPrompt': 'never', ...settings },
      trusted,
      password: null,
    });
  } catch (error) {
    await close();
    throw error;
  }

  return {
    home: environment.DECKHAND_HOME,
    get page() {
      return page;
    },
    get panel() {
      return page.frameLocator('iframe.webview').frameLocator('#active-frame');
    },
    /** Closes the last window and opens a fresh one on `project`: a folder, a workspace file or nothing. */
    async open(project) {
      await closeWindow();
      const permissions = ['clipboard-read', 'clipboard-write'];
      const context = await browser.newContext({
        viewport: { width: 1400, height: 900 },
        locale: 'en-US',
        permissions,
      });
      context.setDefaultTimeout(ACTION_MS);
      context.setDefaultNavigationTimeout(LOAD_MS);
      page = await context.newPage();
      page.on('dialog', (leavePrompt) => leavePrompt.accept());
      await page.goto(addressOf(project, server));
      await workbenchReady(page);
    },
    /** Takes the whole title as the palette shows it, such as "Deckhand: Open Chat". */
    runCommand: (title) => runCommand(page, title, ACTION_MS),
    async reload() {
      await Promise.all([
        page.waitForEvent('load', { timeout: LOAD_MS }),
        runCommand(page, 'Developer: Reload Window', ACTION_MS),
      ]);
      await workbenchReady(page);
    },
    async screenshot(name) {
      const path = join(PROJECT, 'test-results', process.env.DECKHAND_CODE_SERVER_VERSION ?? '', `${name}.png`);
      await page?.screenshot({ path });
    },
    close,
  };
}
