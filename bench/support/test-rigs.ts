// What the benchmarks borrow from the tests. Tests are not type-checked, so these are loaded by name and typed here.
import type { Browser, FrameLocator, Page } from 'playwright-core';

interface Editor {
  page: Page;
  panel: FrameLocator;
  open(project: string): Promise<void>;
  runCommand(title: string): Promise<void>;
  close(): Promise<void>;
}

interface ModelServer {
  env: Record<string, string>;
  script(step: { pieces: string[] }): void;
  close(): void;
}

const load = <Module>(path: string): Promise<Module> => import(`../../test/${path}.js`);

export const { startEditor } = await load<{
  startEditor(options: { env: Record<string, string>; settings: object; extensions: string[] }): Promise<Editor>;
}>('editor/support/editor');

export const { launchBrowser } = await load<{ launchBrowser(): Promise<Browser> }>('editor/support/browser');

export const { startModelServer } = await load<{ startModelServer(): Promise<ModelServer> }>('support/model-server');

export const { servePanel, showPanel } = await load<{
  servePanel(page: Page): Promise<void>;
  showPanel(page: Page): Promise<void>;
}>('panel/support/serve');
