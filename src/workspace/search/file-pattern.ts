// ripgrep's own --glob would bring ignored files back, so patterns are matched here.

export interface FilePattern {
  /** Takes a path that ripgrep gave under `ripgrepArgs`: from the search's root, with forward slashes. */
  matches(route: string): boolean;
  /** Lets ripgrep skip files that cannot match. Unlike globs, file types yield to ignore rules. */
  ripgrepArgs: string[];
}

const EXTENSIONS = /\.(?:(\w+)|\{(\w+(?:,\w+)*)\})$/;
/** These common patterns say no more than a file type does. */
const TYPE_ALONE = /^(\*\*\/)?\*(\.\w+|\.\{\w+(,\w+)+\})?$/;
const PLAIN_PARENTHESES = /(?<![@!+*?\\])\(([^()]*)\)/g;

/** A pattern with no slash matches names at any depth. Letter case is ignored, and a leading `!` negates. */
export async function compileFilePattern(pattern: string): Promise<FilePattern> {
  if (TYPE_ALONE.test(pattern)) return { matches: () => true, ripgrepArgs: typeArguments(pattern) };
  const { default: picomatch } = await import('picomatch');
  const negated = /^!(?!\()/.test(pattern);
  const glob = pattern
    .slice(negated ? 1 : 0)
    .replace(/\/$/, '/**')
    .replace(PLAIN_PARENTHESES, '\\($1\\)');
  const regex = picomatch.makeRe(glob.includes('/') ? glob : `**/${glob}`, {
    dot: true,
    nocase: true,
    posix: true,
    windows: false,
  });
  return { matches: (route) => regex.test(route) !== negated, ripgrepArgs: negated ? [] : typeArguments(glob) };
}

function typeArguments(glob: string): string[] {
  const [, one, several] = EXTENSIONS.exec(glob) ?? [];
  const extensions = (one ?? several)?.split(',');
  if (!extensions) return [];
  return [...extensions.flatMap(spellings).map((extension) => `--type-add=wanted:*.${extension}`), '--type=wanted'];
}

/** ripgrep looks plain extensions up in a table, which is much quicker than a class for each letter. */
function spellings(extension: string): string[] {
  const [lower, upper] = [extension.toLowerCase(), extension.toUpperCase()];
  return [...new Set([extension, lower, upper, upper.charAt(0) + lower.slice(1)])];
}
