import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isProgram } from '../../src/workspace/programs.js';
import { findOnPath } from '../provision/path.js';
import { type Command, launch, run } from '../provision/processes.js';
import { createProfile, dataFolder } from '../provision/profile.js';
import { type EditorRequest, hasDisplay, type OpenEditor } from './editor.js';

const MAC_LAUNCHER = 'Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

/** Under WSL, in a remote terminal and in portable mode, `code` uses the user's profile whatever it is told. */
function takesOwnProfile(launcher: string, env: NodeJS.ProcessEnv): boolean {
  const portableData = process.platform === 'darwin' ? '../../../../../code-portable-data' : '../data';
  if (env.WSL_DISTRO_NAME || env.VSCODE_PORTABLE || launcher.includes('remote-cli')) return false;
  return !existsSync(join(dirname(launcher), portableData));
}

export function findDesktopEditor(env: NodeJS.ProcessEnv): string | undefined {
  if (!hasDisplay(env)) return undefined;
  const unlinked = process.platform === 'darwin' ? ['/', homedir()].map((root) => join(root, MAC_LAUNCHER)) : [];
  const launcher = findOnPath(['code', 'code-insiders', 'codium'], env) ?? unlinked.find(isProgram);
  return launcher && takesOwnProfile(realpathSync(launcher), env) ? launcher : undefined;
}

/** The launcher detaches the application, which writes its process id into the profile while it runs. */
function quitApplication(profile: string): void {
  const lock = join(dataFolder(profile), 'code.lock');
  try {
    const id = Number(readFileSync(lock, 'utf8'));
    if (id > 0) process.kill(id);
  } catch {
    // It has quit already.
  }
}

export async function openDesktopEditor(launcher: string, request: EditorRequest): Promise<OpenEditor> {
  const { profile, project, vsix, env } = request;
  const command: Command = [launcher, ...(await createProfile(profile, { 'update.mode': 'none' }))];
  // Electron will not start as root with its sandbox on.
  if (process.getuid?.() === 0) command.push('--no-sandbox');
  await run([...command, '--install-extension', vsix], env);
  const window = launch([...command, '--disable-workspace-trust', '--new-window', '--wait', project], env);
  return {
    ...window,
    directions: ['Editor:   a new VS Code window, with a profile of its own'],
    stop() {
      quitApplication(profile);
      return window.stop();
    },
  };
}
