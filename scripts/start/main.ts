// `npm start`: opens a real editor with the packaged extension on a scratch copy of the sample.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { provideCodeServer } from '../provision/code-server.js';
import type { Running } from '../provision/processes.js';
import { openBrowserEditor } from './browser-editor.js';
import { OPEN_MODELS } from './catalog.js';
import { findDesktopEditor, openDesktopEditor } from './desktop-editor.js';
import type { OpenEditorWith } from './editor.js';
import { findModel } from './find-model.js';
import { addGreeter } from './greeter.js';
import { copySample } from './sample.js';
import { createTerminal } from './terminal.js';

const VSIX = fileURLToPath(new URL('../../deckhand.vsix', import.meta.url));

async function chooseEditor(env: NodeJS.ProcessEnv): Promise<OpenEditorWith> {
  const desktop = findDesktopEditor(env);
  if (desktop) return (request) => openDesktopEditor(desktop, request);
  const program = await provideCodeServer(env).catch((error: Error) => {
    throw new Error(`Found no desktop VS Code to use (https://code.visualstudio.com). Without it, ${error.message}`);
  });
  return (request) => openBrowserEditor(program, request);
}

/** These describe this run of npm. In the editor, --yes would let `npx` install packages unasked. */
function withoutNpmVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('npm_')));
}

/** Resolves when the user asks to stop, or when npm has gone without passing that on. */
function interruption(): Promise<void> {
  const parent = process.ppid;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
    setInterval(() => process.ppid !== parent && resolve(), 1000).unref();
  });
}

async function start(env: NodeJS.ProcessEnv, started: Running[]): Promise<void> {
  const { values } = parseArgs({ options: { yes: { type: 'boolean', short: 'y' } } });
  const terminal = createTerminal(process.stdin, process.stdout, values.yes ?? env.npm_config_yes === 'true');
  const openEditor = await chooseEditor(env);
  const model = await findModel({ env, terminal, openModels: OPEN_MODELS });
  const { server } = model;
  if (server) started.push(server);
  server?.ended.then((code) => code !== 0 && terminal.say(`llama.cpp has stopped:\n${server.output()}`));

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'deckhand-')));
  const profile = join(scratch, 'profile');
  // The project stays: the user may want what they made there.
  process.on('exit', () => rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
  const sample = await copySample(scratch);
  await addGreeter(profile, sample.readme);
  const editorEnv = { ...withoutNpmVariables(env), ...model.env };
  const editor = await openEditor({ profile, project: sample.folder, vsix: VSIX, env: editorEnv });
  started.push(editor);

  const facts = [...editor.directions, `Project:  ${sample.folder}`, `Model:    ${model.description}`];
  terminal.say(
    `\n${facts.join('\n')}\n\nType this in the Deckhand panel:\n  ${sample.task}\n\nCtrl-C stops everything.`,
  );
  if ((await editor.ended) !== 0) throw new Error(`The editor has stopped:\n${editor.output()}`);
}

const started: Running[] = [];
try {
  await Promise.race([start(process.env, started), interruption()]);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
await Promise.all(started.map((program) => program.stop()));
process.exit();
