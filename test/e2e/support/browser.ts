import { chromium } from 'playwright-core';
import { findOnPath } from '../../../scripts/provision/path.js';

// Playwright turns background networking off itself; Chromium would still look up its maker's hosts.
const LOOPBACK_ONLY = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--disable-quic',
  '--no-proxy-server',
];

function candidates() {
  const executablePath =
    process.env.DECKHAND_CHROMIUM || findOnPath(['chromium', 'chromium-browser', 'google-chrome'], process.env);
  return executablePath ? [{ executablePath }] : [{ channel: 'chrome' }, { channel: 'msedge' }, {}];
}

export async function launchBrowser() {
  const failures = [];
  for (const candidate of candidates()) {
    try {
      return await chromium.launch({ ...candidate, args: [...LOOPBACK_ONLY, '--disable-gpu'] });
    } catch (error) {
      failures.push(error.message);
    }
  }
  throw new Error(
    'The editor tests need Chromium, Chrome or Edge. Install one, run `npx playwright-core install chromium`, ' +
      `or set DECKHAND_CHROMIUM to a browser's path.\n\n${failures.join('\n')}`,
  );
}
