import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { provideFromNpm } from '../../scripts/provision/npm.js';
import { type Peer, PI, QWEN } from '../../scripts/provision/peers.js';
import type { Call } from './model.js';

export interface Agent extends Partial<Pick<Peer, 'env' | 'homeFiles'>> {
  name: string;
  /** A file in drivers/. */
  driver: string;
  /** The URL of the module that the driver is given. */
  library?: string;
  /** The output of a quick command does not always reach its model. */
  losesOutput?: boolean;
  /** For query(), in place of running with no questions and no undo. */
  options?: object;
  read(path: string): Call;
  edit(path: string, before: string, after: string): Call;
  run(command: string): Call;
}

const QWEN_CALLS: Pick<Agent, 'read' | 'edit' | 'run'> = {
  read: (file_path) => ({ name: 'read_file', arguments: { file_path } }),
  edit: (file_path, old_string, new_string) => ({ name: 'edit', arguments: { file_path, old_string, new_string } }),
  run: (command) => ({ name: 'run_shell_command', arguments: { command, is_background: false } }),
};

export const BARE_LOOP: Agent = { name: 'bare loop', driver: 'bare', ...QWEN_CALLS };

export const DECKHAND: Agent = {
  name: 'Deckhand',
  driver: 'query',
  library: new URL('../../dist/index.js', import.meta.url).href,
  ...QWEN_CALLS,
};

/** As in the editor and on the command line: each command is parsed, and one that may write has two snapshots. */
export const GUARDED_DECKHAND: Agent = {
  ...DECKHAND,
  name: 'with rules and undo',
  options: { permissionMode: 'auto-edit', allowedTools: ['Bash'], checkpoints: true },
};

export async function providePi(): Promise<Agent> {
  return {
    ...(await installed(PI, 'dist/index.js')),
    name: 'pi',
    driver: 'pi',
    read: (path) => ({ name: 'read', arguments: { path } }),
    edit: (path, oldText, newText) => ({ name: 'edit', arguments: { path, edits: [{ oldText, newText }] } }),
    run: (command) => ({ name: 'bash', arguments: { command } }),
  };
}

export async function provideQwen(): Promise<Agent> {
  return {
    ...(await installed(QWEN, 'dist/index.mjs')),
    name: 'Qwen SDK',
    driver: 'query',
    losesOutput: true,
    ...QWEN_CALLS,
  };
}

async function installed(peer: Peer, entry: string): Promise<Pick<Agent, 'library' | 'env' | 'homeFiles'>> {
  const folder = await provideFromNpm(peer, process.env);
  const { env, homeFiles } = peer;
  return { library: pathToFileURL(join(folder, 'node_modules', peer.name, entry)).href, env, homeFiles };
}
