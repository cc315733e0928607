import { execFile } from 'node:child_process';
import { devNull, homedir } from 'node:os';
import { withoutModelKeys } from '../../../permissions/secrets/secrets.js';
import { isSecretsFile } from '../../../workspace/secret-files.js';

const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;
const GIT_MS = 15_000;
const MAX_NAMED = 50;
const PLAIN_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--relative', '--find-renames'];
// Looking inside a submodule would run git there, under that repository's settings.
const NO_SUBMODULES = ['--ignore-submodules=dirty', '--submodule=short'];

type Settings = [key: string, value: string][];

/** A folder's uncommitted changes, staged or not, without those of secrets files. Empty if there are none. */
export async function gitDiff(folder: string, program = 'git'): Promise<string> {
  const settings: Settings = [
    ['core.fsmonitor', ''],
    ['core.hooksPath', devNull],
    ['core.quotePath', 'false'],
  ];
  const git = (...args: string[]): Promise<string> => run(program, ['-C', folder, ...args], settings);
  await git('rev-parse', '--show-toplevel');
  // No flag turns filters off, so each is emptied by name.
  for (const key of (await git('config', '--list', '--name-only', '-z')).split('\0')) {
    if (/^filter\..*\.(clean|smudge|process|required)$/s.test(key)) settings.push([key, '']);
  }
  // Before version 2.31, git takes no settings from the environment.
  if ((await git('config', '--get', 'core.hooksPath').catch(() => '')).trim() !== devNull) {
    throw new Error('git 2.31 or later is needed.');
  }
  const base = await git('rev-parse', '--verify', 'HEAD').then(
    () => 'HEAD',
    () => '--cached',
  );
  const diff = [...PLAIN_DIFF, ...NO_SUBMODULES, base];
  const secrets = secretsAmong(folder, await git(...diff, '--name-status', '-z', '--'));
  const patch = await git(...diff, '--', '.', ...secrets.map((name) => `:(exclude,literal)${name}`));
  const untracked = (await git('ls-files', '--others', '--exclude-standard', '-z')).split('\0').filter(Boolean);
  return [named('Changed, but left out as they hold secrets', secrets), named('Untracked', untracked), patch]
    .filter(Boolean)
    .join('\n');
}

/** Both names of a renamed file count, if either is that of a secrets file. */
function secretsAmong(folder: string, statuses: string): string[] {
  const changes = [...statuses.matchAll(/[RC]\d*\0([^\0]*)\0([^\0]*)\0|[A-Z]\d*\0([^\0]*)\0/g)];
  return changes
    .map((change) => change.slice(1).filter(Boolean))
    .filter((names) => names.some((name) => isSecretsFile(`${folder}/${name}`)))
    .flat();
}

function named(title: string, names: string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return names.length > 0 ? `${title}: ${names.slice(0, MAX_NAMED).join(', ')}${more}` : '';
}

function run(program: string, args: string[], settings: Settings): Promise<string> {
  const env = {
    ...withoutModelKeys(process.env),
    GIT_OPTIONAL_LOCKS: '0',
    // A partial clone fetches what it lacks, through a program that its settings name.
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
  // Windows looks for a program in the working folder first.
  const options = { cwd: homedir(), env, maxBuffer: MAX_OUTPUT_BYTES, timeout: GIT_MS, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, output, complaint) => {
      if (!error || error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') resolve(output);
      else if (error.code === 'ENOENT') reject(new Error('git is not installed.'));
      else reject(new Error(error.killed ? 'git took too long.' : complaint.trim().split('\n')[0]));
    });
  });
}
