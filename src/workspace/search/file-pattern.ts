// ripgrep's own --glob would bring ignored files back, so patterns are matched here. ripgrep gets only arguments that
// leave files out: file types and negated globs.

export interface FilePattern {
  text: string;
  /** It says in which folders its files lie. */
  namesFolders: boolean;
  /** The folders before its first wildcard, in lower case, like `src/app/`. */
  start: string;
  matches(route: string): boolean;
  /** False for a route that departs from `start`. */
  mayLeadTo(route: string): boolean;
  /** Let ripgrep skip the folders, and the files, that cannot match. */
  folderArgs: string[];
  nameArgs: string[];
}

/** These common patterns say no more than a file type does. */
const TYPE_ALONE = /^(?:\*\*\/)?\*(?:\.(\w+)|\.\{(\w+(?:,\w+)+)\})?$/;
const FIXED_FOLDERS = /^(?:\.\/)?((?:[^*?{[(\\/]+\/)*)/;
const PLAIN_PARENTHESES = /(?<![@!+*?\\])\(([^()]*)\)/g;
const PLAIN_FOLDERS = /^(?:\.\/)?((?:\.?\w[\w.-]*\/)*)/;
const MAX_FOLDER_CHARS = 100;
const PLAIN_NAME = /(?:^|\/)([\w.*-]+)$/;
const EXTENSIONS = /\.(?:(\w+)|\{(\w+(?:,\w+)*)\})$/;

/** A pattern with no slash matches names at any depth. Letter case is ignored, and a leading `!` negates. */
export async function compileFilePattern(written: string): Promise<FilePattern> {
  const pattern = asOnePattern(written);
  const type = TYPE_ALONE.exec(pattern);
  if (type) {
    const extensions = (type[1] ?? type[2])?.replaceAll(',', '|');
    const ending = new RegExp(extensions ? `\\.(${extensions})$` : '', 'i');
    const matches = (route: string): boolean => ending.test(route);
    const anywhere = { namesFolders: false, start: '', mayLeadTo: () => true, folderArgs: [] };
    return { ...anywhere, text: pattern, matches, nameArgs: otherNamesOut(pattern) };
  }
  const { default: picomatch } = await import('picomatch');
  const negated = /^!(?!\()/.test(pattern);
  const glob = pattern
    .slice(negated ? 1 : 0)
    .replace(/\/$/, '/**')
    .replace(PLAIN_PARENTHESES, '\\($1\\)');
  const name = /^(?:\*\*\/)?([^/]+)$/.exec(glob)?.[1];
  const regex = picomatch.makeRe(name ?? glob, { dot: true, nocase: true, posix: true, windows: false });
  const narrows = !negated && !glob.includes('|');
  const start = (narrows && FIXED_FOLDERS.exec(glob)?.[1]?.toLowerCase()) || '';
  return {
    text: pattern,
    namesFolders: !name && !negated,
    start,
    mayLeadTo: (route) => start.startsWith(`${route.toLowerCase()}/`) || route.toLowerCase().startsWith(start),
    matches: (route) => regex.test(name ? route.slice(route.lastIndexOf('/') + 1) : route) !== negated,
    folderArgs: narrows ? otherFoldersOut(glob) : [],
    nameArgs: narrows ? otherNamesOut(glob) : [],
  };
}

/** `*.ts,*.tsx` and `*.ts *.tsx` are lists. A name may hold a comma or a space too, but not with a wildcard in each part. */
function asOnePattern(written: string): string {
  const parts = written.trim().split(/[ ,]+/);
  if (parts.length < 2 || !parts.every((part) => /^[^!{}]*\*\.\w[^{}]*$/.test(part))) return written;
  return `{${parts.map((part) => (part.includes('/') ? part : `**/${part}`)).join(',')}}`;
}

/** For `src/**`, leaves out what departs from `src/` at each of its characters: `[!s]*`, `s[!r]*` and so on. */
export function otherFoldersOut(glob: string): string[] {
  const start = PLAIN_FOLDERS.exec(glob)?.[1]?.slice(0, MAX_FOLDER_CHARS) ?? '';
  return [...start].map((character, index) => `--iglob=!/${start.slice(0, index)}[!${character}]*`);
}

function otherNamesOut(glob: string): string[] {
  const names = nameGlobs(glob);
  return names.length > 0 ? [...names.map((name) => `--type-add=wanted:${name}`), '--type=wanted'] : [];
}

/** File types heed letter case. */
function nameGlobs(glob: string): string[] {
  const name = PLAIN_NAME.exec(glob)?.[1]?.replace(/\*+/g, '*') ?? '*';
  if (!/^\*(\.\w+)?$/.test(name)) {
    return [name.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`)];
  }
  const [, one, several] = EXTENSIONS.exec(glob) ?? [];
  const extensions = (one ?? several)?.split(',') ?? [];
  return extensions.flatMap(spellings).map((extension) => `*.${extension}`);
}

/** ripgrep looks plain extensions up in a table, which is quicker than a class for each letter. */
function spellings(extension: string): string[] {
  const [lower, upper] = [extension.toLowerCase(), extension.toUpperCase()];
  return [...new Set([extension, lower, upper, upper.charAt(0) + lower.slice(1)])];
}
