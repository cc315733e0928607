import { provideCodeServer } from '../../../scripts/provision/code-server.js';
import { launchBrowser } from './browser.js';

/** Installs the editor before any test's clock runs, and says once, not in every file, what is missing. */
export async function setup(project) {
  await (await launchBrowser()).close();
  await provideCodeServer({ ...process.env, ...project.config.env });
}
