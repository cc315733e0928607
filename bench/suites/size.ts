import { execSync } from 'node:child_process';
import { lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DECKHAND } from '../agents/agents.js';
import { promptTokens } from '../agents/jobs.js';
import { newStage } from '../agents/play.js';
import type { Suite } from '../support/figure.js';

const FOUR_TOOLS = { coreTools: ['read_file', 'write_file', 'edit', 'run_shell_command'] };

/** What a request carries, and what an install takes. */
export const run: Suite = async (scratch) => {
  const stage = newStage(DECKHAND, process.execPath, scratch, {});
  const tarball = execSync(`npm pack --ignore-scripts --silent --pack-destination "${scratch}"`).toString().trim();
  execSync(`npm install --silent --prefix . "${join(scratch, tarball)}"`, { cwd: stage.project });
  return [
    { name: 'prompt and default tools, tokens', value: await promptTokens(stage), atMost: 2500 },
    { name: 'with read, write, edit and shell, tokens', value: await promptTokens(stage, FOUR_TOOLS), atMost: 1100 },
    { name: 'installed with ripgrep, MiB', value: bytesIn(join(stage.project, 'node_modules')) / 2 ** 20, atMost: 40 },
    { name: 'VSIX, MB', value: statSync('deckhand.vsix').size / 1e6, atMost: 3 },
  ];
};

function bytesIn(folder: string): number {
  const entries = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) =>
    lstatSync(join(folder, path)),
  );
  return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
}
