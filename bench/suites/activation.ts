import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Suite } from '../support/figure.js';
import { startEditor, startModelServer } from '../support/test-rigs.js';
import { median } from '../support/timing.js';

const WINDOWS = 7;
const PROBE = fileURLToPath(new URL('../support/probe', import.meta.url));
const QUIET = { forMs: 500, busyMs: 5, tries: 120 };

// Otherwise the extension host keeps searching the machine for ports to forward.
const SETTINGS = { 'remote.autoForwardPortsSource': 'output' };

interface Reading {
  commandMs: number;
  busyMs: number;
  marks: { name: string; startTime: number }[];
}

/**
 * The installed VSIX in fresh windows of VS Code. Start-up is what VS Code's own marks give for loading the code and
 * for `activate`. First use is the time that a command with nothing to do then takes, as it loads and builds the rest.
 * Opening the chat and a message count all the time for which the extension host is busy, on VS Code's work too.
 */
export const run: Suite = async (scratch) => {
  const socket = join(scratch, 'probe.sock');
  const model = await startModelServer();
  const editor = await startEditor({
    env: { ...model.env, PROBE_SOCKET: socket },
    settings: SETTINGS,
    extensions: [PROBE],
  });
  const startUps: number[] = [];
  const loads: number[] = [];
  const firstUses: number[] = [];
  const openings: number[] = [];
  const messages: number[] = [];
  try {
    for (let window = 0; window < WINDOWS; window++) {
      const project = join(scratch, `project${window}`);
      mkdirSync(project);
      rmSync(socket, { force: true });
      await editor.open(project);
      const { page, panel } = editor;

      const atRest = await readOnceQuiet(socket);
      loads.push(markedMs(atRest, 'LoadExtensionCode'));
      startUps.push(markedMs(atRest, 'LoadExtensionCode') + markedMs(atRest, 'ActivateExtension'));

      firstUses.push((await read(socket, 'deckhand.stop')).commandMs);
      const loaded = await readOnceQuiet(socket);

      await page.keyboard.press('Control+Alt+;');
      await panel.getByRole('button', { name: 'Model: scripted' }).waitFor();
      const opened = await readOnceQuiet(socket);
      openings.push(opened.busyMs - loaded.busyMs);

      model.script({ pieces: ['Ahoy.'] });
      await panel.getByLabel('Message').fill('Hello.');
      await panel.getByLabel('Message').press('Enter');
      await panel.locator('main[data-phase=idle]', { hasText: 'Ahoy.' }).waitFor();
      messages.push((await readOnceQuiet(socket)).busyMs - opened.busyMs);
    }
  } finally {
    await editor.close();
    model.close();
  }
  return [
    { name: 'activation at start-up, ms', value: median(startUps), atMost: 10 },
    { name: 'of that, VS Code loading the stub, ms', value: median(loads) },
    { name: 'more on first use, ms', value: median(firstUses), atMost: 100 },
    { name: 'extension host busy to open the chat after that, ms', value: median(openings) },
    { name: 'extension host busy for the first message and its answer, ms', value: median(messages) },
  ];
};

function read(socket: string, command = ''): Promise<Reading> {
  return json(connect(socket).end(command)) as Promise<Reading>;
}

/** The first reading after Deckhand has started, and the extension host has then been quiet for a while. */
async function readOnceQuiet(socket: string): Promise<Reading> {
  let earlierMs = Number.NEGATIVE_INFINITY;
  for (let tries = 0; tries < QUIET.tries; tries++) {
    await setTimeout(QUIET.forMs);
    if (!existsSync(socket)) continue;
    const reading = await read(socket);
    const started = !Number.isNaN(markedMs(reading, 'ActivateExtension'));
    if (started && reading.busyMs - earlierMs < QUIET.busyMs) return reading;
    earlierMs = reading.busyMs;
  }
  throw new Error('Deckhand did not start, or the extension host never came to rest.');
}

/** "Show Running Extensions" is no use here: its figure includes the loading of others that start at the same moment. */
function markedMs({ marks }: Reading, step: string): number {
  const at = (edge: string): number =>
    marks.find(({ name }) => name === `code/extHost/${edge}${step}/deckhand.deckhand`)?.startTime ?? Number.NaN;
  return at('did') - at('will');
}
