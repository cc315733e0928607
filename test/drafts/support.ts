import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Draft } from '../../src/drafts/draft.js';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { scratchFolder } from '../support/scratch.js';

export const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const env = {
  ...process.env,
  GIT_AUTHOR_NAME: 'u',
  GIT_AUTHOR_EMAIL: 'u@example.com',
  GIT_COMMITTER_NAME: 'u',
  GIT_COMMITTER_EMAIL: 'u@example.com',
};

export const shellIn = (cwd) => (command) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
export const INIT =
  'git init -q -b main && git config user.name u && git config user.email u@example.com && git add -A && git commit -qm start';

/** A draft of `folder` in a scratch folder with these files, after the script `setUp`. */
export async function drafted(files, { setUp = ':', folder = '', home = scratchFolder(), ...options } = {}) {
  const top = scratchFolder(files);
  shellIn(top)(setUp);
  const cwd = join(top, folder);
  const draft = Draft.start({ home, chatId: 'chat', folders: [cwd], ...options });
  await draft.ready;
  const names = (paths) => paths.map((path) => relative(cwd, path));
  return {
    top,
    cwd,
    home,
    draft,
    names,
    user: shellIn(cwd),
    agent: shellIn(draft.toCopy(cwd)),
    at: (name) => join(cwd, name),
    read: (name) => readFileSync(join(cwd, name), 'latin1'),
    listed: async (options) => (await draft.list(options)).map(({ path, kind }) => `${kind} ${relative(cwd, path)}`),
    reasonsOf: ({ reasons }) => Object.entries(reasons).map(([path, reason]) => `${relative(cwd, path)} ${reason}`),
  };
}

/** An editor's unsaved texts over the disk. */
export class Buffers extends DiskFiles {
  texts = new Map();

  async read(path) {
    return this.texts.get(path) ?? super.read(path);
  }

  async write(path, text, expected) {
    if (!this.texts.has(path)) return super.write(path, text, expected);
    this.texts.set(path, text);
    return text;
  }
}
