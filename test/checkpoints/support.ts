import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { runShellCommandTool } from '../../src/tools/run-shell-command.js';
import { call, KEY, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from './session.js';

export const NOTHING = { restored: [], conflicts: [], uncertain: [], uncovered: [] };
export const ALL = { all: true };
export const GIT = 'git -c user.name=u -c user.email=u@example.com';
export const edit = (file_path, old_string, new_string) => call('edit', { file_path, old_string, new_string });
export const write = (file_path, content) => call('write_file', { file_path, content });
export const sh = (command, more) => call('run_shell_command', { command, ...more });

/** A chat with checkpoints, on a scratch folder with these files unless `folders` are given. */
export async function chat(initial = {}, options = {}) {
  const { folders = [scratchFolder(initial)], home = scratchFolder() } = options;
  const [cwd] = folders;
  const server = await modelServer();
  const events = [];
  const session = openSession({ url: server.url, key: KEY, onEvent: (e) => events.push(e), ...options, home, folders });
  onTestFinished(() => session.close());
  const entries = (type) => events.filter((event) => event.type === type);
  return {
    cwd,
    home,
    server,
    session,
    entries,
    at: (name) => join(cwd, name),
    read: (name) => fs.readFileSync(join(cwd, name), 'utf8'),
    save: (name, content) => fs.writeFileSync(join(cwd, name), content),
    /** Plays one turn, and gives its checkpoint entry. */
    async turn(...steps) {
      const from = events.length;
      server.script(...steps, say('Done.'));
      expect(await session.prompt({ text: 'Go.' })).toMatchObject({ outcome: 'done' });
      const own = events.slice(from);
      expect(own.filter(({ type, status }) => type === 'tool_result' && status === 'error')).toEqual([]);
      return own.findLast(({ type }) => type === 'checkpoint');
    },
  };
}

/** Every name, kind, mode and byte below a folder. */
export function treeOf(folder, prefix = '', tree = {}) {
  for (const name of fs.readdirSync(folder)) {
    const path = join(folder, name);
    const stats = fs.lstatSync(path);
    const content = stats.isSymbolicLink()
      ? fs.readlinkSync(path)
      : stats.isFile()
        ? fs.readFileSync(path, 'latin1')
        : '';
    tree[prefix + name] = `${stats.mode.toString(8)} ${content}`;
    if (stats.isDirectory()) treeOf(path, `${prefix}${name}/`, tree);
  }
  return tree;
}

export function commitAll(cwd) {
  execSync(`git init -q -b main && git add -A && ${GIT} commit -qm start`, { cwd });
}

/** The shell tool under another name, which does `meanwhile` just before each of its commands is seen to end. */
export function shellWith(meanwhile) {
  const name = 'shell_with';
  async function prepare(input, context) {
    const prepared = await runShellCommandTool.prepare(input, context);
    return { ...prepared, run: (runContext) => prepared.run(runContext).finally(meanwhile) };
  }
  return { tool: { ...runShellCommandTool, name, prepare }, sh: (command) => call(name, { command }) };
}

/** A command that runs `first`, and then waits while the test does `meanwhile`. */
export function pausedCommand(first, meanwhile) {
  const gate = scratchFolder();
  const step = sh(`${first}; touch ${gate}/waiting; while [ ! -e ${gate}/go ]; do sleep 0.02; done`);
  const timer = setInterval(async () => {
    if (!fs.existsSync(join(gate, 'waiting'))) return;
    clearInterval(timer);
    await meanwhile();
    fs.writeFileSync(join(gate, 'go'), '');
  }, 10);
  onTestFinished(() => clearInterval(timer));
  return step;
}
