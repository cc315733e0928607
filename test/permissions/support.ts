import { join } from 'node:path';
import { Permissions } from '../../src/permissions/permissions.js';
import { builtinDeclarations } from '../../src/tools/builtin.js';
import { scratchFolder } from '../support/scratch.js';

export function permissionsIn(root, options = {}, home = scratchFolder()) {
  const workspace = { folders: [root], shell: { env: process.env, outputFolder: join(home, 'output', 'session') } };
  return new Permissions(workspace, { mode: 'default', dataFolder: home, tools: builtinDeclarations(), ...options });
}

export const declared = (name) => builtinDeclarations().find((tool) => tool.name === name) ?? { name, kind: 'act' };
export const proposal = (tool, effect) => ({ tool: declared(tool), effects: [effect] });

export const command = (text, directory) =>
  proposal('run_shell_command', { kind: 'command', command: text, directory });
export const read = (path, tool = 'read_file') => proposal(tool, { kind: 'read', path });
export const write = (path, tool = 'edit') => proposal(tool, { kind: 'write', path, before: '', after: 'x' });
export const fetch = (url) => proposal('web_fetch', { kind: 'fetch', url });
export const external = (tool, facts = {}) =>
  proposal(tool, { kind: 'external', tool, input: {}, trusted: false, readOnly: false, ...facts });
