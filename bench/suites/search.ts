import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { modelsAt } from '../../src/app/models.js';
import { openChat } from '../../src/app/open-chat.js';
import { Project } from '../../src/app/project.js';
import { globTool } from '../../src/tools/glob.js';
import { grepSearchTool } from '../../src/tools/grep-search.js';
import type { PrepareContext, PreparedCall, RunContext, Tool } from '../../src/tools/tool.js';
import type { Figure, Suite } from '../support/figure.js';
import { median, timed } from '../support/timing.js';

const FILES = 100_000;
const ROUNDS = 5;

interface Job {
  name: string;
  input: { pattern: string; glob?: string };
  /** How many lines or files match. */
  count: number;
}

const SEARCHES: Job[] = [
  { name: 'a rare word', input: { pattern: 'seldom' }, count: 10 },
  { name: 'an absent word', input: { pattern: 'nowhere' }, count: 0 },
  { name: 'a word in every file', input: { pattern: 'import' }, count: FILES },
  { name: 'a rare word in one folder', input: { pattern: 'seldom', glob: 'package0/**' }, count: 1 },
];
const GLOBS: Job[] = [
  { name: 'one name', input: { pattern: '**/file4711.*' }, count: 1 },
  { name: 'half the files, by type', input: { pattern: '**/*.ts' }, count: FILES / 2 },
  { name: 'half the files, by name', input: { pattern: '**/*.test.*' }, count: FILES / 2 },
  { name: 'one folder', input: { pattern: 'package7/**/*.ts' }, count: 1000 },
];

/** The whole tools beside the plainest ripgrep command for the same job, whose output is read but not looked at. */
export const run: Suite = async (scratch) => {
  const root = join(scratch, 'project');
  writeProject(root);
  const env = { DECKHAND_HOME: join(scratch, 'home') };
  const { workspace } = openChat({ project: Project.at(root, env), models: modelsAt(undefined, { env }) });

  async function compare(tool: Tool, { name, input, count }: Job, args: string[]): Promise<Figure[]> {
    const [ours, bare]: [number[], number[]] = [[], []];
    let [summary, output] = ['', [] as Buffer[]];
    for (let round = 0; round < ROUNDS; round++) {
      bare.push(await timed(async () => (output = await bareRipgrep(root, args))));
      ours.push(await timed(async () => (summary = await use(tool, input, { workspace } as PrepareContext))));
    }
    const found = Buffer.concat(output).toString().split('\n').length - 1;
    const shown = tool === grepSearchTool && count > 100 ? '100+' : count;
    if (found !== count || !summary.startsWith(`${shown} `)) {
      throw new Error(`For ${name} there are ${count}, but ripgrep found ${found} and the tool ${summary}.`);
    }
    return [
      { name: `${tool.name}, ${name}, ms`, value: median(ours) },
      { name: `${tool.name}, ${name} ÷ ripgrep`, value: median(ours) / median(bare), atMost: 1.5 },
    ];
  }

  const figures: Figure[] = [];
  for (const job of SEARCHES) {
    const { pattern, glob } = job.input;
    const args = ['--line-number', '--smart-case', ...(glob ? [`--glob=${glob}`] : []), pattern];
    figures.push(...(await compare(grepSearchTool, job, args)));
  }
  for (const job of GLOBS) figures.push(...(await compare(globTool, job, ['--files', `--glob=${job.input.pattern}`])));
  return figures;
};

/** 50 packages of 50 folders of 40 files of 1 kB. */
function writeProject(root: string): void {
  mkdirSync(join(root, '.git'), { recursive: true });
  writeFileSync(join(root, '.gitignore'), 'node_modules/\ndist/\n*.log\n');
  for (let file = 0; file < FILES; file++) {
    const folder = join(root, `package${Math.floor(file / 2000)}`, `module${Math.floor(file / 40)}`);
    if (file % 40 === 0) mkdirSync(folder, { recursive: true });
    const body = `export const value = ${file};\n`.repeat(36) + (file % 10_000 === 0 ? '// seldom\n' : '');
    writeFileSync(join(folder, `file${file}.${file % 2 ? 'test.js' : 'ts'}`), `import './other.js';\n${body}`);
  }
}

function bareRipgrep(cwd: string, args: string[]): Promise<Buffer[]> {
  return spawn(rgPath, ['--no-config', ...args], { cwd, stdio: ['ignore', 'pipe', 'inherit'] }).stdout.toArray();
}

/** Gives the summary of the result, such as "10 matches". */
async function use(tool: Tool, input: unknown, context: PrepareContext): Promise<string> {
  const call = (await tool.prepare(tool.schema.parse(input), context)) as PreparedCall;
  const { detail } = await call.run({ signal: new AbortController().signal } as RunContext);
  return detail?.kind === 'summary' ? detail.summary : '';
}
