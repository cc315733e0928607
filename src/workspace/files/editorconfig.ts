import { readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const MAX_BYTES = 256 * 1024;

interface Config {
  isRoot: boolean;
  charsets: { glob: string; charset: string }[];
}

/** The charset that `.editorconfig` files give an absolute path, in lower case. The nearest and last one counts. */
export async function charsetOf(path: string): Promise<string | undefined> {
  const rules: (Config['charsets'][number] & { folder: string })[] = [];
  for (let folder = dirname(path); ; folder = dirname(folder)) {
    const config = configIn(folder);
    for (const rule of config?.charsets.toReversed() ?? []) rules.push({ ...rule, folder });
    if (config?.isRoot || folder === dirname(folder)) break;
  }
  if (rules.length === 0) return undefined;
  const { default: picomatch } = await import('picomatch');
  return rules.find(({ glob, folder }) => {
    // Unlike picomatch's, this `**` also crosses folders in the middle of a name.
    const pattern = (glob.includes('/') ? glob.replace(/^\//, '') : `**/${glob}`).replace(/\*\*(?=[^/*])/g, '**/*');
    const route = relative(folder, path).replaceAll(sep, '/');
    return (
      pattern !== '' && picomatch.isMatch(route, pattern, { dot: true, posix: true, noextglob: true, nonegate: true })
    );
  })?.charset;
}

function configIn(folder: string): Config | undefined {
  const path = join(folder, '.editorconfig');
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_BYTES ? parse(readFileSync(path, 'utf8')) : undefined;
  } catch {
    // Editors pass over one that they cannot read, too.
    return undefined;
  }
}

function parse(text: string): Config {
  const config: Config = { isRoot: false, charsets: [] };
  let glob: string | undefined;
  for (const line of text.split(/[\r\n]+/).map((untrimmed) => untrimmed.trim())) {
    glob = /^\[(.+)\]/.exec(line)?.[1] ?? glob;
    const [, key, value = ''] = /^(root|charset)\s*=\s*["']?([\w-]+)/.exec(line.toLowerCase()) ?? [];
    if (key === 'root' && glob === undefined) config.isRoot = value === 'true';
    if (key === 'charset' && glob !== undefined) config.charsets.push({ glob, charset: value });
  }
  return config;
}
